#include "node_search.h"

#include <map>
#include <set>

namespace bidgate::advice {
namespace {

// To move one pod, or to close a lease.
struct Choice {
  Eviction eviction;
  Decimal cost;       // Of closing its lease.
  double relief = 0;  // From all of its lease's pods.
  // Of the choices of one kind, an earlier one is never worse than a later.
  std::size_t kind = 0;

  bool closes() const { return eviction.pod == nullptr; }
};

// Moves of the leases that free most come first, and then closures that free most for the money.
// So the first answer is the greedy one.
std::vector<Choice> choices_among(const std::vector<Tenancy>& tenancies, const Shortage& shortage) {
  using Shape = std::pair<Resources, Hardware>;
  std::map<std::vector<Shape>, std::size_t> lease_kinds;
  std::map<std::pair<std::size_t, Shape>, std::size_t> kinds;
  std::vector<Choice> choices;
  for (Tenancy tenancy : tenancies) {
    std::ranges::stable_sort(tenancy.pods, std::greater(),
                             [&](const Pod* pod) { return shortage.stranded_by(pod->request); });
    Resources share;
    std::vector<Shape> shapes;
    double of_pods = 0;
    for (const Pod* pod : tenancy.pods) {
      share += pod->request;
      shapes.emplace_back(pod->request, pod->needs);
      of_pods = std::max(of_pods, shortage.stranded_by(pod->request));
    }
    if (of_pods <= 0) continue;
    const double relief = std::max(shortage.stranded_by(share), of_pods);
    const std::size_t like = lease_kinds.try_emplace(shapes, lease_kinds.size()).first->second;
    const auto add = [&](const Eviction& eviction, const Shape& shape) {
      const std::size_t kind = kinds.try_emplace({like, shape}, kinds.size()).first->second;
      choices.push_back({eviction, tenancy.cost, relief, kind});
    };
    for (const Pod* pod : tenancy.pods) {
      if (shortage.stranded_by(pod->request) <= 0) continue;
      add({tenancy.lease, pod, pod->request}, {pod->request, pod->needs});
    }
    add({tenancy.lease, nullptr, share}, {});
  }
  std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
    const Int128 cost = choice.cost.attos();
    const auto thousandths = static_cast<std::int64_t>(choice.relief * 1000) + 1;
    return choice.closes() ? std::tuple(true, cost / thousandths, cost)
                           : std::tuple(false, Int128{-thousandths}, -cost);
  });
  return choices;
}

class EvictionSearch {
 public:
  EvictionSearch(const Shortage& shortage, Decimal usd_per_gpu, std::vector<Choice> choices,
                 const Mover& mover, SearchEffort effort)
      : shortage_(shortage),
        usd_per_gpu_(usd_per_gpu),
        choices_(std::move(choices)),
        mover_(mover),
        effort_(effort) {
    for (const Choice& choice : choices_) largest_ = largest_.at_least(choice.eviction.given_back);
    largest_.gpus = 0;
    best_ = score_of({});
  }

  Evictions run(const policy::Trial& trial) {
    extend({}, trial, 0);
    // Some may free nothing, since pods are not counted and the search can be cut short.
    Resources given_back;
    for (const Eviction& each : found_.chosen) given_back += each.given_back;
    for (auto each = found_.chosen.end(); each != found_.chosen.begin();) {
      const Resources without = given_back - (--each)->given_back;
      if (shortage_.stranded(without) > shortage_.stranded(given_back)) continue;
      given_back = without;
      each = found_.chosen.erase(each);
    }
    return found_;
  }

 private:
  struct Progress {
    Resources given_back;
    Decimal lost;
    std::int64_t closures = 0, leases = 0;
  };

  // The least is the best.
  struct Score {
    Decimal forgone;  // By GPUs that stay stranded, and by closures.
    std::int64_t closures = 0, leases = 0;

    auto operator<=>(const Score&) const = default;
  };

  Score score_of(const Progress& so_far) const {
    return {usd_per_gpu_ * shortage_.stranded(so_far.given_back) + so_far.lost, so_far.closures,
            so_far.leases};
  }

  // Whether going on from here can beat the best so far. `more` may come with no further lease.
  bool has_hope(const Progress& so_far, const Resources& more) const {
    if (Score{so_far.lost, so_far.closures, so_far.leases} >= best_) return false;
    if (so_far.lost < best_.forgone || so_far.closures < best_.closures) return true;
    const std::int64_t leases_left = best_.leases - so_far.leases - 1;
    return shortage_.stranded(so_far.given_back + more + largest_ * leases_left) == 0;
  }

  // It goes as deep as the node has pods.
  void extend(const Progress& so_far, const policy::Trial& trial, std::size_t first) {
    if (const Score score = score_of(so_far); score < best_) {
      best_ = score;
      found_.chosen = path_;
    }
    if (shortage_.stranded(so_far.given_back) == 0) return;
    std::set<std::pair<std::size_t, bool>> kinds_tried;
    bool went_on = false;
    for (std::size_t index = first; index < choices_.size(); ++index) {
      const Choice& choice = choices_[index];
      const Eviction& eviction = choice.eviction;
      const bool begun = std::ranges::count(path_, eviction.lease, &Eviction::lease) > 0;
      if ((begun && choice.closes()) || !kinds_tried.emplace(choice.kind, begun).second) continue;
      const Progress next{so_far.given_back + eviction.given_back,
                          so_far.lost + (choice.closes() ? choice.cost : Decimal{}),
                          so_far.closures + (choice.closes() ? 1 : 0),
                          so_far.leases + (begun ? 0 : 1)};
      if (!has_hope(next, choice.closes() ? Resources{}
                                          : largest_ - eviction.given_back.at_most(largest_)))
        continue;
      if (went_on && (effort_.steps <= 0 || (effort_.landings <= 0 && !choice.closes()))) {
        found_.cut_short = true;
        continue;
      }
      --effort_.steps;
      policy::Trial changed = trial;
      if (!choice.closes()) {
        --effort_.landings;
        if (!mover_.land(*eviction.pod, changed)) continue;
      }
      went_on = true;
      path_.push_back(eviction);
      extend(next, changed, index + 1);
      path_.pop_back();
    }
  }

  const Shortage& shortage_;
  Decimal usd_per_gpu_;
  std::vector<Choice> choices_;
  const Mover& mover_;
  SearchEffort effort_;
  Resources largest_;
  std::vector<Eviction> path_;
  Score best_;
  Evictions found_;
};

}  // namespace

Evictions best_evictions(const Shortage& shortage, Decimal usd_per_gpu,
                         const std::vector<Tenancy>& tenancies, const Mover& mover,
                         const policy::Trial& trial, SearchEffort effort) {
  return EvictionSearch(shortage, usd_per_gpu, choices_among(tenancies, shortage), mover, effort)
      .run(trial);
}

}  // namespace bidgate::advice
