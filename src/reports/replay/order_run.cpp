#include <utility>

#include "bidgate/reports/order_list.h"
#include "tally.h"
#include "world.h"

namespace bidgate::reports {
namespace {

// What the Cluster's clock reads at the start. It is before any real namespace was made, so the
// Cluster takes a snapshot's leases as made then, whatever the list's times are counted from.
constexpr Time kFirstSeen = std::chrono::sys_days(std::chrono::year(2000) / 1 / 1);

// Just long enough for a lease to claim its hold, so that spent holds never pile up.
constexpr Duration kHoldTtl{2};

std::vector<cluster::Event> snapshot_of(std::vector<Node> nodes) {
  using namespace cluster;
  std::vector<Event> events{NodesListed{std::move(nodes)},
                            LeasesListed{std::make_shared<LeaseTable>()},
                            PodsListed{std::make_shared<PodTable>()}};
  for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods}) {
    events.emplace_back(Fresh{kind, Time::max()});
  }
  return events;
}

// Applying a list takes its table.
cluster::Event with_own_table(cluster::Event event) {
  if (auto* const leases = std::get_if<cluster::LeasesListed>(&event)) {
    const auto all = std::exchange(leases->table, std::make_shared<cluster::LeaseTable>());
    for (const Lease& lease : all->all()) leases->table->put(lease);
  } else if (auto* const pods = std::get_if<cluster::PodsListed>(&event)) {
    const auto all = std::exchange(pods->table, std::make_shared<cluster::PodTable>());
    all->for_each([&](const Pod& pod) { pods->table->put(pod); });
  }
  return event;
}

}  // namespace

struct OrderRun::State {
  Time time_of(Duration at) const { return kFirstSeen + (at - start); }

  // Levels change only when a lease starts or ends, so measuring then makes their means exact.
  void measure_until(Time time) {
    const Duration passed = time - std::exchange(measured, time);
    meter.measure(results, world.view(), static_cast<double>(passed.count()));
  }

  void advance(Time time) {
    world.advance(time, [this](const PaidLease& ending) {
      measure_until(*ending.to);
      earn(results, ending, *ending.to);
    });
  }

  void take(const Order& order, Time time, Duration lasts) {
    advance(time);
    const bool wins = lasts > Duration{};
    const journal::Answered answer =
        answer_of(wins ? world.bid(order) : world.quote(order), world.view());
    count(results, order, answer);
    if (!answer.bid || !wins) return;
    if (const std::vector<journal::Placed> nodes = world.nodes_for(order, answer); !nodes.empty()) {
      measure_until(time);
      world.add_lease(order, nodes,
                      {answer.price->usd_per_month, asks_for_gpus(order), time, time + lasts});
    }
    // The next order may have the same time, and must not meet this one's hold.
    world.skip(kHoldTtl);
  }

  Duration start;
  Meter meter;
  Time measured = kFirstSeen;
  World world;
  Results results;
};

OrderRun::OrderRun(std::shared_ptr<const policy::Settings> settings, std::vector<Node> nodes)
    : OrderRun(std::move(settings), snapshot_of(std::move(nodes)), {}) {}

OrderRun::OrderRun(std::shared_ptr<const policy::Settings> settings,
                   const std::vector<cluster::Event>& snapshot, const Options& options)
    : state_(std::make_unique<State>(State{
          options.start,
          Meter(options.yardstick.value_or(yardstick_for(settings->reserve.per_idle_gpu)))})) {
  state_->world.start({.holds = {kHoldTtl}, .settings = std::move(settings)}, kFirstSeen);
  for (const cluster::Event& event : snapshot) {
    cluster::Event own = with_own_table(event);
    state_->world.apply(own);
  }
}

OrderRun::~OrderRun() = default;
OrderRun::OrderRun(OrderRun&&) noexcept = default;
OrderRun& OrderRun::operator=(OrderRun&&) noexcept = default;

void OrderRun::take(const ListedOrder& listed) {
  const Time time = state_->time_of(listed.at);
  const Duration lasts = std::min(listed.lasts, kLongestListedTime);
  if (!listed.order.owner.empty()) return state_->take(listed.order, time, lasts);
  Order owned = listed.order;
  owned.owner = "tenant " + std::to_string(state_->results.orders);
  state_->take(owned, time, lasts);
}

Results OrderRun::finish(Duration end) {
  const Time time = state_->time_of(end);
  state_->advance(time);
  state_->measure_until(time);
  for (const auto& [to, lease] : state_->world.assumed()) earn(state_->results, lease.paid, time);
  return state_->results;
}

}  // namespace bidgate::reports
