// The promise itself, through any run of bids, wins, losses, updates and closures: every idle GPU
// can still be leased, a tenant keeps its card, and an order that harms neither gets a bid.

#include <random>
#include <set>

#include "driver.h"
#include "model_provider.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

using namespace cluster;
using std::chrono::seconds;

const Resources kPerGpu{8 * kMillisPerCpu, 32 * kGibibyte, 0, 1, 1};
const std::array kCards{card("a100", "40Gi"), card("a100", "80Gi"), card("t4", "16Gi")};

Service one_gpu_of(const Card& wanted) {
  return {kPerGpu.cpu_millis, kPerGpu.memory_bytes, {}, 1, {wanted}};
}

struct PromisedDeal {
  Service service;
  RoomByNode plan;  // While it is an open bid.
  std::vector<Pod> pods;
  std::optional<Time> old_pod_ends;  // While its first pod is being replaced.
  bool replaced = false;

  bool open() const { return pods.empty(); }
};

class PromiseRun {
 public:
  explicit PromiseRun(std::uint64_t seed) : random_(seed), driver_({}, settings()) {
    for (std::int64_t left = 2 + below(4); left > 0; --left) {
      const std::string name = std::to_string(below(1000));
      const std::int64_t gpus = below(3) == 0 ? 0 : std::int64_t{1} << below(4);
      Node node = gpus == 0 ? cpu_node(name, 34 + 32 * below(4))
                            : gpu_node(name, 8 * (gpus + below(5)), gpus, kCards.at(below(3)));
      node.allocatable.memory_bytes = 32 * kGibibyte * (gpus + 1 + below(8));
      node.allocatable.pods = 12 + below(20);
      nodes_[name] = node;
      driver_.apply(NodeSeen{node});
    }
  }

  void step() {
    driver_.now += seconds(1 + below(3));
    const std::int64_t action = below(10);
    if (action < 4) {
      order();
    } else if (!deals_.empty()) {
      advance(std::next(deals_.begin(), below(std::ssize(deals_)))->first);
    }
    for (auto& [name, deal] : deals_) go_on_updating(deal);
  }

  // Ends all that is under way, and then leases every idle GPU, one at a time.
  void lease_every_gpu() {
    for (const std::string& name : names()) {
      if (deals_.at(name).open()) advance(name);
    }
    for (auto& [name, deal] : deals_) {
      for (; deal.old_pod_ends; driver_.now += seconds(1)) go_on_updating(deal);
    }
    std::vector<std::string> probes;
    for (const auto& [name, room] : free()) {
      for (std::int64_t gpu = 0; gpu < room.gpus; ++gpu) {
        const Card& installed = nodes_.at(name).hardware.cards[0].card;
        REQUIRE(offer(one_gpu_of(installed)) == "bid");
        probes.push_back(last_name());
        win(probes.back());
        REQUIRE(card_on(deals_.at(probes.back()).pods[0].node) == installed);
        ++seen["GPUs leased at the end"];
      }
    }
    for (const std::string& name : probes) close(name);
  }

  std::map<std::string, int> seen;

 private:
  static policy::Settings settings() {
    policy::Settings settings;
    settings.reserve.per_idle_gpu = {.each = amounts(8, 32), .max_stranded_per_gpu = Decimal{0}};
    settings.pricing.gpu = {{"a100", Decimal{950}}, {"a100.80Gi", Decimal{1400}}};
    return settings;
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }
  std::string last_name() const { return "lease" + std::to_string(bids_); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(deals_.size());
    for (const auto& [name, deal] : deals_) all.push_back(name);
    return all;
  }

  Card card_on(const std::string& node) const {
    const auto& cards = nodes_.at(node).hardware.cards;
    return cards.empty() ? Card{} : cards[0].card;
  }

  RoomByNode free() const {
    RoomByNode rooms;
    for (const auto& [name, node] : nodes_) rooms[name] = node.allocatable;
    for (const auto& [name, deal] : deals_) {
      for (const Pod& pod : deal.pods) {
        if (!pod.node.empty()) rooms[pod.node] -= pod.request;
      }
    }
    return rooms;
  }

  bool reaches_the_hook(const Service& service) const {
    RoomByNode count = free();
    for (const std::string& name : open_) book_first_fit(nodes_, deals_.at(name).service, count);
    return book_first_fit(nodes_, service, count);
  }

  // Whether some node takes this one replica and keeps its GPUs leasable, however the bids end.
  bool harmless(const Service& service) const {
    return std::ranges::any_of(free(), [&](const auto& entry) {
      if (!has_card_for(nodes_.at(entry.first), service)) return false;
      std::vector<Resources> outcomes{entry.second - request_of(service)};
      for (const std::string& name : open_) {
        const RoomByNode& plan = deals_.at(name).plan;
        if (!plan.contains(entry.first)) continue;
        for (std::size_t at = outcomes.size(); at-- > 0;) {
          outcomes.push_back(outcomes[at] - plan.at(entry.first));
        }
      }
      return std::ranges::all_of(outcomes, [](const Resources& left) {
        return left.gpus >= 0 && (kPerGpu * left.gpus).fits_in(left);
      });
    });
  }

  // The cards that a tenant could order one of now, and get.
  std::set<Card> cards_in_reach() const {
    std::set<Card> cards;
    for (const Card& each : kCards) {
      if (harmless(one_gpu_of(each)) && reaches_the_hook(one_gpu_of(each))) cards.insert(each);
    }
    return cards;
  }

  std::string offer(const Service& service) {
    if (!reaches_the_hook(service)) return "refused by the provider";
    ++bids_;
    const Bid bid = driver_.cluster.bid(order_of({service}, last_name()), driver_.tick());
    if (!bid.decision.bid) return verdict(bid.decision);
    PromisedDeal& deal = deals_[last_name()] = {service};
    for (const policy::Assignment& part : bid.decision.placement) {
      deal.plan[driver_.cluster.view(driver_.now).nodes[part.node].name] +=
          request_of(service) * part.replicas;
    }
    open_.push_back(last_name());
    return "bid";
  }

  void order() {
    Service service{(1 + below(4)) * 8 * kMillisPerCpu, (1 + below(64)) * kGibibyte};
    if (const std::int64_t kind = below(6); kind == 0) {
      service = {.cpu_millis = 10, .memory_bytes = kMebibyte, .count = 1 + below(25)};
    } else if (kind < 3) {
      service.gpus = 1 + below(2);
      service.cpu_millis = (1 + below(12)) * service.gpus * kMillisPerCpu;
      service.cards = {below(2) == 0 ? card("a100") : kCards.at(below(3))};
      service.count = 1 + below(4) / 3;
    }
    // When one of two bids with equal totals is lost, nothing tells which.
    service.memory_bytes += bids_;
    const bool quiet = std::ranges::none_of(
        deals_, [](const auto& entry) { return entry.second.old_pod_ends.has_value(); });
    const bool good = quiet && service.count == 1 && harmless(service);
    const bool alone = open_.empty();
    const std::set<Card> in_reach = cards_in_reach();

    const std::string answer = offer(service);
    ++seen[answer];
    if (good && answer != "refused by the provider" && (alone || answer != "hides_gpus")) {
      REQUIRE(answer == "bid");
      seen["good orders beside open bids"] += alone ? 0 : 1;
    }
    if (quiet && !alone && service.gpus == 0) REQUIRE(cards_in_reach() == in_reach);
  }

  void advance(const std::string& name) {
    PromisedDeal& deal = deals_.at(name);
    // What a small lease leaves unused can be sold, so its GPU was never promised again.
    const bool may_close =
        (kPerGpu * deal.service.gpus)
            .fits_in(request_of(deal.service) + Resources{.pods = deal.service.gpus});
    if (deal.open()) {
      below(2) == 0 ? win(name) : close(name);
    } else if (!deal.old_pod_ends) {
      const bool closes = may_close && below(2) == 0;
      closes ? close(name) : begin_update(deal);
    }
  }

  // False if the webhook asks to wait.
  bool create(PromisedDeal& deal, Pod pod) {
    pod.name = std::to_string(++pods_made_);
    pod.node.clear();
    pod.preferred_node.clear();
    pod.grace_seconds.reset();
    const Steer steer = driver_.cluster.steer(pod, false, driver_.tick());
    if (steer.wait) return false;
    pod.preferred_node = steer.node.value_or("");
    const std::optional<std::string> node = schedule(nodes_, free(), pod);
    REQUIRE(node);
    pod.node = *node;
    deal.pods.push_back(pod);
    return true;
  }

  void win(const std::string& name) {
    PromisedDeal& deal = deals_.at(name);
    driver_.apply(LeaseSeen{{name, name}});
    Pod pod = pod_of(deal.service, name, "", "");
    if (deal.service.gpus > 0) pod.needs.cards = {{card(deal.service.cards[0].model)}};
    while (std::ssize(deal.pods) < deal.service.count) {
      REQUIRE(create(deal, pod));
      driver_.apply(PodSeen{deal.pods.back()});
    }
    std::erase(open_, name);
    report();
  }

  void close(const std::string& name) {
    driver_.apply(LeaseSeen{{name, name, {}, true}});
    for (const Pod& pod : deals_.at(name).pods) driver_.apply(PodGone{name, pod.name});
    driver_.apply(LeaseGone{name});
    std::erase(open_, name);
    deals_.erase(deals_.find(name));
    report();
  }

  void report() {
    StatusFetched fetched{.requested = driver_.tick()};
    for (const auto& [name, deal] : deals_) {
      (deal.open() ? fetched.status.pending : fetched.status.active)
          .push_back(reservation_totals(order_of({deal.service})));
    }
    driver_.apply(fetched);
  }

  void begin_update(PromisedDeal& deal) {
    Pod& old = deal.pods.front();
    old.grace_seconds = 30;
    driver_.apply(PodSeen{old});
    deal.old_pod_ends = driver_.now + seconds(below(30));
    deal.replaced = false;
    replaced_[old.namespace_name] = old;
  }

  // The controller tries again at each step, so orders come between the old pod and the new.
  void go_on_updating(PromisedDeal& deal) {
    if (!deal.old_pod_ends) return;
    Pod& first = deal.pods.front();
    const Pod& old = replaced_.at(first.namespace_name);
    const bool gone = first.node.empty();
    if (!gone && driver_.now >= *deal.old_pod_ends) {
      driver_.apply(PodGone{old.namespace_name, old.name});
      first.node.clear();
      return;
    }
    if (!deal.replaced && create(deal, old)) {
      deal.replaced = true;
      driver_.apply(PodSeen{deal.pods.back()});
      if (old.request.gpus > 0) REQUIRE(card_on(deal.pods.back().node) == card_on(old.node));
      ++seen[gone ? "updates that waited" : "updates admitted at once"];
    }
    if (!gone) return;
    REQUIRE(deal.replaced);
    deal.pods.erase(deal.pods.begin());
    deal.old_pod_ends.reset();
  }

  std::mt19937_64 random_;
  Driver driver_;
  std::map<std::string, Node> nodes_;
  std::map<std::string, PromisedDeal> deals_;
  std::vector<std::string> open_;  // Oldest first.
  std::map<std::string, Pod> replaced_;
  int bids_ = 0;
  int pods_made_ = 0;
};

}  // namespace

TEST_CASE("Idle GPUs stay leasable, tenants keep their cards, and good orders get bids") {
  std::map<std::string, int> seen;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    PromiseRun simulation(seed);
    for (int step = 1; step <= 150; ++step) {
      CAPTURE(step);
      simulation.step();
      if (step % 50 == 0) simulation.lease_every_gpu();
    }
    for (const auto& [what, count] : simulation.seen) seen[what] += count;
  }
  for (const char* what :
       {"GPUs leased at the end", "good orders beside open bids", "hides_gpus", "gpu_reserve",
        "refused by the provider", "updates that waited", "updates admitted at once"}) {
    CAPTURE(what);
    CHECK(seen[what] >= 20);
  }
}

}  // namespace bidgate::testing
