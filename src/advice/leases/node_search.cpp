#include "node_search.h"

#include <map>
#include <set>

#include "bidgate/advice/unstrand.h"

namespace bidgate::advice {
namespace {

struct Choice {
  Tenancy tenancy;
  bool close = false;
  Resources share;
  double relief = 0;
  // Of the choices of one kind, an earlier one is never worse than a later.
  std::size_t kind = 0;
};

// Moves that free most come first, and then closures that free most for the money. So the first
// answer is the greedy one.
std::vector<Choice> choices_among(const std::vector<Tenancy>& tenancies, const policy::Room& room) {
  std::vector<Choice> choices;
  std::map<std::pair<bool, std::vector<std::pair<Resources, Hardware>>>, std::size_t> kinds;
  for (Tenancy tenancy : tenancies) {
    std::ranges::stable_sort(tenancy.pods, std::greater(),
                             [&](const Pod* pod) { return gpus_stranded_by(pod->request, room); });
    Resources share;
    std::vector<std::pair<Resources, Hardware>> shape;
    for (const Pod* pod : tenancy.pods) {
      share += pod->request;
      shape.emplace_back(pod->request, pod->needs);
    }
    const double relief = gpus_stranded_by(share, room);
    if (relief <= 0) continue;
    for (const bool close : {false, true}) {
      const std::size_t kind = kinds.try_emplace({close, shape}, kinds.size()).first->second;
      choices.push_back({tenancy, close, share, relief, kind});
    }
  }
  std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
    const Int128 cost = choice.tenancy.cost.attos();
    const auto thousandths = static_cast<std::int64_t>(choice.relief * 1000) + 1;
    return choice.close ? std::tuple(true, cost / thousandths, cost)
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
    for (const Choice& choice : choices_) largest_ = largest_.at_least(choice.share);
    largest_.gpus = 0;
    best_ = score_of({});
  }

  Evictions run(const policy::Trial& trial) {
    extend({}, trial, 0);
    // A search that was cut short, or a lease's last pods, can leave some that free nothing.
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

  bool can_do_better(const Progress& so_far) const {
    if (shortage_.stranded(so_far.given_back) == 0) return false;
    if (Score{so_far.lost, so_far.closures, so_far.leases + 1} >= best_) return false;
    if (so_far.lost < best_.forgone || so_far.closures < best_.closures) return true;
    const std::int64_t leases_left = best_.leases - so_far.leases - 1;
    return shortage_.stranded(so_far.given_back + largest_ * leases_left) == 0;
  }

  // Says whether anything came of it.
  bool take(const Choice& choice, Progress& so_far, policy::Trial& trial) {
    const Tenancy& tenancy = choice.tenancy;
    ++so_far.leases;
    if (choice.close) {
      ++so_far.closures;
      so_far.lost += tenancy.cost;
      so_far.given_back += choice.share;
      path_.push_back({tenancy.lease, nullptr, choice.share});
      return true;
    }
    const std::size_t before = path_.size();
    for (const Pod* pod : tenancy.pods) {
      if (shortage_.stranded(so_far.given_back) == 0) break;
      --effort_.landings;
      if (!mover_.land(*pod, trial)) continue;
      so_far.given_back += pod->request;
      path_.push_back({tenancy.lease, pod, pod->request});
    }
    return path_.size() > before;
  }

  // It goes as deep as the node has leases.
  void extend(const Progress& so_far, const policy::Trial& trial, std::size_t first) {
    if (const Score score = score_of(so_far); score < best_) {
      best_ = score;
      found_.chosen = path_;
    }
    std::set<std::size_t> kinds_tried;
    bool went_on = false;
    for (std::size_t index = first; index < choices_.size() && can_do_better(so_far); ++index) {
      const Choice& choice = choices_[index];
      if (std::ranges::count(path_, choice.tenancy.lease, &Eviction::lease) > 0 ||
          !kinds_tried.insert(choice.kind).second) {
        continue;
      }
      if (went_on && (effort_.steps <= 0 || (effort_.landings <= 0 && !choice.close))) {
        found_.cut_short = true;
        continue;
      }
      --effort_.steps;
      const std::size_t before = path_.size();
      Progress next = so_far;
      policy::Trial changed = trial;
      if (take(choice, next, changed) && next.lost <= best_.forgone) {
        went_on = true;
        extend(next, changed, index + 1);
      }
      path_.resize(before);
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
  return EvictionSearch(shortage, usd_per_gpu, choices_among(tenancies, shortage.room()), mover,
                        effort)
      .run(trial);
}

}  // namespace bidgate::advice
