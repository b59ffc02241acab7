// The decision against a search of every placement, with the rules written out a second time.

#include <map>
#include <random>

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using policy::NodeView;

// Every amount is small and whole, so one common denominator makes stranded GPUs exact.
constexpr std::int64_t kParts = 720'720;

struct Case {
  policy::ClusterView view;
  policy::Settings settings;
  Order order;
};

class Oracle {
 public:
  explicit Oracle(const Case& given) : given_(given), shares_(given.view.nodes.size()) {}

  bool any_placement(bool with_rules) {
    with_rules_ = with_rules;
    return place(0, 0, 0);
  }

  bool allows(const policy::Placement& placement) {
    with_rules_ = true;
    std::vector<std::int64_t> placed(given_.order.services.size());
    for (const policy::Assignment& part : placement) {
      const Service& service = given_.order.services[part.service];
      if (part.replicas <= 0 || !suitable(service, given_.view.nodes[part.node])) return false;
      shares_[part.node] += request_of(service) * part.replicas;
      placed[part.service] += part.replicas;
    }
    for (std::size_t index = 0; index < placed.size(); ++index) {
      if (placed[index] != given_.order.services[index].count) return false;
    }
    return all_shares_allowed();
  }

 private:
  static Resources request_of(const Service& service) {
    return {service.cpu_millis, service.memory_bytes, 0, service.gpus, 1};
  }

  static Resources free_on(const NodeView& node) {
    return (node.allocatable - node.used - node.held).at_least_zero();
  }

  bool suitable(const Service& service, const NodeView& node) const {
    const Hardware& hardware = given_.view.hardware[node.hardware];
    return node.eligible() && (service.volumes.empty() || !hardware.storage_classes.empty()) &&
           (service.gpus == 0 ||
            (!hardware.cards.empty() && hardware.cards[0].card.model == service.cards[0].model));
  }

  // Its one open bid wins, or loses.
  bool share_allowed(const NodeView& node, const Resources& share) const {
    if (!share.fits_in(free_on(node))) return false;
    NodeView lost = node;
    lost.held = {};
    NodeView won = lost;
    won.used += node.held;
    return share.pods == 0 || !with_rules_ || (keeps_rules(won, share) && keeps_rules(lost, share));
  }

  bool keeps_rules(const NodeView& node, const Resources& share) const {
    const policy::Reserves& reserve = given_.settings.reserve;
    const std::int64_t idle = std::max<std::int64_t>(node.installed_gpus - node.used.gpus, 0);
    std::int64_t stranded_before = 0;
    std::int64_t stranded_after = 0;
    const Resources headrooms{reserve.update_headroom.cpu.value,
                              reserve.update_headroom.memory.value};
    for (const Resource resource : {Resource::Cpu, Resource::Memory, Resource::Pods}) {
      const std::int64_t headroom = headrooms[resource];
      std::int64_t each = reserve.per_idle_gpu.each == Resources{} ? 0 : 1;
      if (resource != Resource::Pods) {
        each =
            std::min(reserve.per_idle_gpu.each[resource],
                     node.allocatable[resource] / std::max<std::int64_t>(node.installed_gpus, 1));
      }
      const std::int64_t spare = free_on(node)[resource] - headroom;
      if (share.gpus == 0 && spare - share[resource] < idle * each) return false;
      if (each == 0) continue;
      const auto stranded = [&](std::int64_t gpus, std::int64_t amount) {
        return std::clamp<std::int64_t>(gpus * kParts - amount * kParts / each, 0, gpus * kParts);
      };
      stranded_before = std::max(stranded_before, stranded(idle, spare));
      stranded_after =
          std::max(stranded_after, stranded(idle - share.gpus, spare - share[resource]));
    }
    const auto most = reserve.per_idle_gpu.max_stranded_per_gpu * (share.gpus * kParts);
    return share.gpus == 0 || Decimal{stranded_after - stranded_before} <= most;
  }

  bool all_shares_allowed() const {
    bool can_surge = !with_rules_ || !given_.settings.reserve.update_headroom.largest_replica;
    for (std::size_t id = 0; id < shares_.size(); ++id) {
      const NodeView& node = given_.view.nodes[id];
      if (!share_allowed(node, shares_[id])) return false;
      can_surge = can_surge || shares_[id].gpus > 0 ||
                  (node.eligible() &&
                   (shares_[id] + given_.view.demand.largest_cpu_replica).fits_in(free_on(node)));
    }
    return can_surge;
  }

  bool place(std::size_t index, std::int64_t replica, std::size_t first_node) {
    if (index == given_.order.services.size()) return all_shares_allowed();
    const Service& service = given_.order.services[index];
    if (replica == service.count) return place(index + 1, 0, 0);
    for (std::size_t id = first_node; id < shares_.size(); ++id) {
      const NodeView& node = given_.view.nodes[id];
      if (!suitable(service, node)) continue;
      shares_[id] += request_of(service);
      const bool found = shares_[id].fits_in(free_on(node)) && place(index, replica + 1, id);
      shares_[id] -= request_of(service);
      if (found) return true;
    }
    return false;
  }

  const Case& given_;
  std::vector<Resources> shares_;
  bool with_rules_ = true;
};

Case draw(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::int64_t bound) {
    return static_cast<std::int64_t>(random() % bound);
  };
  const auto model = [&] { return card(below(5) == 0 ? "t4" : "a100"); };

  Case drawn;
  for (std::int64_t index = 1 + below(4); index > 0; --index) {
    Node node{std::to_string(index),
              below(12) == 0 ? Exclusion::Cordoned : Exclusion::None,
              {8 + below(32), 8 + below(32), 0, 0, 3 + below(16)}};
    if (below(3) > 0) {
      node.hardware.cards = {{model(), 1 + below(8)}};
      node.allocatable.gpus = node.hardware.cards[0].count - (below(8) == 0 ? 1 : 0);
    }
    if (below(4) > 0) node.hardware.storage_classes = {"beta3"};
    NodeView& added = add_node(drawn.view, node, {below(10), below(10), 0, below(2), below(2)});
    const Resources bid{below(14), below(8), 0, below(3), 1};
    if (below(2) == 0 && bid.fits_in(added.free())) added.hold({1, bid}, bid.gpus > 0);
  }
  drawn.view.demand = {.shapes = {{{1 + below(9), 1 + below(9), 0, 1 + below(2), 1}, 3}},
                       .largest_cpu_replica = {1 + below(12), 1 + below(12), 0, 0, 1}};
  drawn.settings.reserve.per_idle_gpu = {.each = {below(7), below(5)}};
  drawn.settings.reserve.per_idle_gpu.max_stranded_per_gpu = Decimal::parse("0.5") * below(3);
  drawn.settings.reserve.update_headroom = {{below(4)}, {below(3)}, {}, below(4) == 0};

  std::vector<Service> services(1 + below(3));
  for (Service& service : services) {
    service = {.cpu_millis = 1 + below(10), .memory_bytes = 1 + below(7), .count = 1 + below(3)};
    if (below(3) == 0) {
      service.gpus = 1 + below(2);
      service.cards = {model()};
    }
    if (below(8) == 0) service.volumes = {{"beta3", 1}};
  }
  if (below(8) == 0) services.push_back(services.front());
  drawn.order = order_of(services);
  return drawn;
}

}  // namespace

TEST_CASE("Decisions agree with an exhaustive search, and no placement breaks a rule") {
  std::map<std::string, int> seen;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    CAPTURE(seed);
    Case drawn = draw(seed);
    const policy::Decision decision = policy::decide(drawn.order, drawn.view, drawn.settings);
    REQUIRE(decision.bid == Oracle(drawn).any_placement(true));
    REQUIRE(decision.has(policy::ReasonCode::NoCapacity) == !Oracle(drawn).any_placement(false));
    REQUIRE_FALSE(decision.has(policy::ReasonCode::SearchLimit));
    if (decision.bid) REQUIRE(Oracle(drawn).allows(decision.placement));
    ++seen[verdict(decision)];

    // The order of the services and of the nodes changes nothing.
    std::reverse(drawn.order.services.begin(), drawn.order.services.end());
    std::reverse(drawn.view.nodes.begin(), drawn.view.nodes.end());
    const policy::Decision reversed = policy::decide(drawn.order, drawn.view, drawn.settings);
    REQUIRE(reversed.reasons == decision.reasons);
    REQUIRE(reversed.price == decision.price);
  }
  for (const char* answer :
       {"bid", "no_capacity", "gpu_reserve", "strands_gpus", "update_headroom"}) {
    CAPTURE(answer);
    CHECK(seen[answer] >= 50);
  }
}

}  // namespace bidgate::testing
