// The production Tracker and Cluster in a simulated market, beside a Cluster that has no chain.

#include <random>

#include "model_market.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace std::chrono_literals;

// Each node is named after its card. CPU orders need more memory than the GPU nodes have.
std::vector<Node> market_nodes() {
  std::vector<Node> nodes{cpu_node("cpu", 12), gpu_node("a100", 64, 4, card("a100")),
                          gpu_node("h100", 64, 4, card("h100"))};
  nodes[1].allocatable.memory_bytes = nodes[2].allocatable.memory_bytes = 8 * kGibibyte;
  return nodes;
}

Service on_cpu(std::int64_t count = 1) {
  Service service = cpu_service(2, count);
  service.memory_bytes = 16 * kGibibyte;
  return service;
}

Service on_card(const char* model, std::int64_t count = 1) {
  return gpu_service(1, 2, count, card(model));
}

// Replicas, by owner and by card. CPU work has the card "".
using Replicas = std::map<std::pair<std::string, std::string>, std::int64_t>;

std::string model_in(const Service& service) {
  return service.gpus == 0 ? "" : service.cards[0].model;
}

// How far a Cluster's holds are from the truth, in replicas.
struct Error {
  std::int64_t too_few = 0;  // For some owner and card, although another's may make up for it.
  std::int64_t too_many = 0;
  std::int64_t unheld = 0;  // With nothing of the same size to make up for it.

  void operator+=(const Error& more) {
    too_few += more.too_few;
    too_many += more.too_many;
    unheld += more.unheld;
  }
};

Error error_of(const std::vector<cluster::SavedHold>& holds, const ModelMarket& market) {
  Replicas surplus;
  for (const cluster::SavedHold& hold : holds) {
    for (const auto& spot : hold.spots) {
      surplus[{hold.order.owner, model_in(hold.order.services[spot.service])}] += spot.replicas;
    }
  }
  for (const auto& [id, bid] : market.priced) {
    surplus[{id.owner, model_in(bid.service)}] -= bid.replicas_to_come();
  }
  Error error;
  std::array<std::int64_t, 2> by_size{};
  for (const auto& [whose, replicas] : surplus) {
    (replicas < 0 ? error.too_few : error.too_many) += std::abs(replicas);
    by_size.at(whose.second.empty() ? 0 : 1) += replicas;
  }
  for (const std::int64_t replicas : by_size) error.unheld += std::max<std::int64_t>(-replicas, 0);
  return error;
}

// There are few owners and sizes, so most bids have a twin.
class SeededMarket : public ModelMarket {
 public:
  explicit SeededMarket(std::uint64_t seed)
      : ModelMarket(market_nodes(), seed % 4 != 0), random_(seed) {
    // Our clock is mostly right, and may be some seconds out either way.
    if (seed % 3 == 0) chain.stamp_lag = std::chrono::seconds(below(13));
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  void trade() {
    if (below(4) == 0) order(any_script());
    step();
  }

  // What open bids and leases have been promised fits each node.
  bool keeps_its_promises() const {
    std::map<std::string, std::int64_t> replicas;
    for (const auto& [id, bid] : priced) {
      replicas[model_in(bid.service)] += bid.ended ? 0 : bid.service.count;
    }
    return replicas[""] <= 6 && replicas["a100"] <= 4 && replicas["h100"] <= 4;
  }

 private:
  Script any_script() {
    const std::int64_t count = 1 + below(2);
    const std::array services{on_cpu(count), on_card("a100", count), on_card("h100", count)};
    return {.owner = "tenant" + std::to_string(below(3)),
            .service = services.at(below(3)),
            .bid = static_cast<Script::Bid>(below(5) == 0 ? 1 + below(2) : 0),
            .end = static_cast<Script::End>(std::min<std::int64_t>(below(6), 4)),
            .blocks_open = 1 + below(8),
            .blocks_leased = 1 + below(6),
            .reaction = below(6) * kStep,
            .manifest = below(20) * kStep};
  }

  std::mt19937_64 random_;
};

TEST_CASE("With the chain on, a lost bid's hold ends within two blocks, and no other ends early") {
  Duration worst{};
  int losses = 0;
  int declines = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SeededMarket market(seed);
    for (int step = 0; step < 600; ++step) {
      CAPTURE(seed, step);
      market.trade();
      const auto holds = market.with_chain.cluster.saved_state().holds;
      REQUIRE(error_of(holds, market).too_few == 0);
      REQUIRE(market.keeps_its_promises());

      std::map<OrderNumber, const cluster::SavedHold*> by_number;
      for (const cluster::SavedHold& hold : holds) by_number[hold.number] = &hold;
      for (const auto& [id, bid] : market.priced) {
        if (!bid.placed || !bid.ended) continue;
        const auto hold = by_number.find(id.number);
        if (hold == by_number.end() || !hold->second->spots.empty()) {
          worst = std::max(worst, market.now() + ModelMarket::kStep - *bid.ended);
        }
        losses += bid.ended == market.now() ? 1 : 0;
      }
    }
    declines += market.declines;
  }
  CAPTURE(worst / 1ms);
  CHECK(worst <= 2 * kBlockTime);
  CHECK(losses > 300);
  CHECK(declines > 300);
}

TEST_CASE("A node that stops, lags or fails its queries leaves holds no worse than with no chain") {
  const auto [name, faults] =
      GENERATE(table<std::string, ModelChain::Faults>({{"down", {.down = true}},
                                                       {"behind", {.blocks_behind = 12}},
                                                       {"queries", {.queries_fail = true}}}));
  CAPTURE(name);
  Error with_chain;
  Error without;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SeededMarket market(seed);
    for (int step = 0; step < 720; ++step) {
      CAPTURE(seed, step);
      if (step % 60 == 0) market.chain.faults = market.below(3) > 0 ? faults : ModelChain::Faults{};
      market.trade();
      const Error ours = error_of(market.with_chain.cluster.saved_state().holds, market);
      const Error theirs = error_of(market.without.cluster.saved_state().holds, market);
      REQUIRE(ours.unheld <= theirs.unheld);
      with_chain += ours;
      without += theirs;
    }
    market.chain.faults = {};
    market.pass(4min);
    REQUIRE(market.with_chain.cluster.open_holds() == 0);
  }
  CHECK(with_chain.too_few < without.too_few);
  CHECK(with_chain.too_many < without.too_many);
}

std::int64_t gpus_held(Driver& driver, const char* node) {
  return driver.node(node).held.gpus;
}

TEST_CASE("The chain tells which of an owner's like bids a lease came from") {
  ModelMarket market(market_nodes(), false);
  market.order({.service = on_card("a100"), .blocks_open = 10});
  market.order({.service = on_card("h100"), .end = Script::End::Won, .blocks_open = 2});
  market.pass(30s);
  CHECK((gpus_held(market.without, "a100") == 0 && gpus_held(market.without, "h100") == 1));
  CHECK((gpus_held(market.with_chain, "a100") == 1 && gpus_held(market.with_chain, "h100") == 0));
  market.pass(1min);
  CHECK(gpus_held(market.without, "h100") == 1);
  CHECK(market.with_chain.cluster.open_holds() == 0);
}

TEST_CASE("The chain tells that the younger of two bids with equal totals has lost") {
  ModelMarket market(market_nodes(), true);
  market.order({.owner = "older", .service = on_card("a100")});
  market.order({.owner = "younger", .service = on_card("h100"), .blocks_open = 2});
  market.pass(30s);
  CHECK((gpus_held(market.without, "a100") == 0 && gpus_held(market.without, "h100") == 1));
  CHECK((gpus_held(market.with_chain, "a100") == 1 && gpus_held(market.with_chain, "h100") == 0));
}

TEST_CASE("The chain keeps a lease that the provider has forgotten from ending a bid's hold") {
  ModelMarket market(market_nodes(), true);
  for (Driver* driver : {&market.with_chain, &market.without}) {
    driver->start_lease("forgotten", "another", on_cpu(), "cpu");
  }
  market.order({.service = on_cpu()});
  market.pass(7s);
  for (const Time end = market.now() + 2min; market.now() < end; market.step()) {
    REQUIRE(market.with_chain.cluster.open_holds() == 1);
  }
  CHECK(market.without.cluster.open_holds() == 0);
}

}  // namespace
}  // namespace bidgate::testing
