// Writes a journal and its stories, as a daemon with that config would have over a long time. The
// cluster on stdin is how it ends: each of its leases is a won order, among others that were lost
// or whose leases have ended.

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <span>

#include "orders.h"
#include "recording.h"

namespace bidgate::bench {
namespace {

// Above those of the leases that still run.
constexpr std::uint64_t kFirstDseq = 10'000'000;
constexpr std::size_t kOrdersForAShortLease = 40;
constexpr std::size_t kOrdersForAnUnasked = 4;

class HistoryMaker {
 public:
  HistoryMaker(const config::Config& config, const FinalCluster& cluster,
               const ChainPosition& position)
      : recording_(config, cluster, position),
        first_(position.first_block_time),
        last_(position.block_time) {}

  void run(std::span<const Tenancy> lasting, std::int64_t orders) {
    const std::int64_t others = orders - std::ssize(lasting);
    for (std::int64_t number = 1; number <= others; ++number) {
      const Time now = number == others ? last_ : first_ + (last_ - first_) / others * number;
      for (; !lasting.empty() && lasting.front().lease.created <= now;
           lasting = lasting.subspan(1)) {
        const Tenancy& tenancy = lasting.front();
        recording_.pass_to(tenancy.lease.created);
        win(tenancy, recording_.bid(tenancy.order), std::nullopt);
      }
      recording_.pass_to(now);
      for (; !ending_.empty() && ending_.begin()->first <= now; ending_.erase(ending_.begin())) {
        recording_.end(ending_.begin()->second);
      }
      place_order(now);
    }
    recording_.finish();
  }

 private:
  void place_order(Time now) {
    const Order order = market_.next_order();
    const OrderId id{order.owner, {next_dseq_++, 1, 1}};
    const policy::Decision decision = recording_.bid(order);
    const Time end = now + market_.lease_life();
    if (decision.bid && end < last_ && market_.one_in(kOrdersForAShortLease)) {
      Tenancy tenancy{{fmt::format("{:x>45}", id.number.dseq), order.owner, now, false, id.number},
                      order,
                      recording_.nodes_of(order, decision.placement)};
      win(tenancy, decision, end);
      ending_.emplace(end, std::move(tenancy));
    } else {
      lose(market_.story_of(id, order, decision, now));
    }
    if (market_.one_in(kOrdersForAnUnasked)) lose(market_.unasked_story(next_dseq_++, now));
  }

  void win(const Tenancy& tenancy, const policy::Decision& decision, std::optional<Time> end) {
    const Lease& lease = tenancy.lease;
    recording_.start(tenancy);
    OrderStory story =
        market_.story_of({lease.owner, lease.number}, tenancy.order, decision, lease.created);
    if (story.our_bid) story.lease = {"akash1us", true, *story.our_bid, lease.created, end};
    story.closed = end;
    recording_.keep(std::move(story));
  }

  void lose(OrderStory story) {
    market_.end_without_us(story, last_);
    recording_.keep(std::move(story));
  }

  HistoryRecording recording_;
  MadeUpMarket market_;
  Time first_, last_;
  std::uint64_t next_dseq_ = kFirstDseq;
  std::multimap<Time, Tenancy> ending_;
};

Time time_in(const char* seconds) {
  return Time(std::chrono::seconds(std::stoll(seconds)));
}

}  // namespace
}  // namespace bidgate::bench

int main(int argc, char** argv) try {
  using namespace bidgate;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 7) {
    std::cerr
        << "usage: make_history CONFIG ORDERS NETWORK HEIGHT FROM_SECONDS TO_SECONDS < CLUSTER\n";
    return 2;
  }
  const Time from = bench::time_in(arguments[5]);
  const Time to = bench::time_in(arguments[6]);
  const bench::FinalCluster cluster = bench::read_final_cluster(std::cin);
  bench::HistoryMaker(config::load_config(arguments[1]), cluster,
                      {.network = arguments[3],
                       .height = std::stoll(arguments[4]),
                       .block_time = to,
                       .first_block_time = from,
                       .running = {{from, to}}})
      .run(cluster.tenancies, std::stoll(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make_history: " << error.what() << '\n';
  return 1;
}
