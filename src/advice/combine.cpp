#include "combine.h"

#include "swaps.h"
#include "tuner.h"

namespace bidgate::advice {
namespace {

using Kind = Dial::Kind;

// Choices of cards and storage classes that the search may take back.
constexpr int kMostDeadEnds = 64;

Draft without(const Draft& draft, std::span<const Profile> profiles) {
  std::vector<bool> dropped(draft.order.services.size());
  for (const Profile& profile : profiles) {
    for (const std::size_t i : profile) dropped[i] = true;
  }
  Draft part{{{},
              draft.order.max_price,
              draft.order.denom,
              draft.order.price_precision,
              draft.order.owner}};
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    if (dropped[i]) continue;
    part.order.services.push_back(draft.order.services[i]);
    if (draft.from_sdl()) part.entries.push_back(draft.entries[i]);
  }
  return part;
}

Draft smallest(Draft draft, const std::vector<Dial>& dials, Keep keep) {
  for (const Dial& dial : dials) {
    if (dial.kind != Kind::Count || keep != Keep::ReplicaCount) dial.set(draft, dial.least);
  }
  return draft;
}

// The smallest base that works. It may need its GPUs, or the IP whose reserve it uses.
std::optional<Draft> foothold(const Draft& goal, Keep keep, Tuner& tuner) {
  Draft base = smallest(goal, tuner.dials(), keep);
  if (tuner.works(base)) return base;
  for (const Kind kind : {Kind::Ips, Kind::Gpus}) {
    Draft trial = base;
    for (const Dial& dial : tuner.dials()) {
      if (dial.kind == kind) dial.set(trial, dial.clamped(goal));
    }
    if (trial != base && tuner.works(trial)) return trial;
  }
  return std::nullopt;
}

// Every pairing of a card with storage classes, the replica's own first.
std::vector<Swap> choices_for(const Service& replica, const Judge& judge) {
  std::vector<Swap> by_card = other_cards(replica, judge);
  by_card.insert(by_card.begin(), replica);
  std::vector<Swap> choices;
  for (const Swap& with_card : by_card) {
    choices.push_back(with_card);
    std::ranges::move(other_storage_classes(with_card, judge), std::back_inserter(choices));
  }
  return choices;
}

// Chooses for one profile after another, each beside those before it and never alone: two may
// want the same last card, and a sidecar may fit only in the GPU reserve of its main service.
class SwapSearch {
 public:
  SwapSearch(Draft draft, Judge& judge) : draft_(std::move(draft)), judge_(judge) {}

  std::optional<Draft> run() {
    std::vector<Profile> open = profiles_of(draft_);
    std::erase_if(open, [&](const Profile& profile) {
      return choices_for(draft_.order.services[profile.front()], judge_).size() == 1;
    });
    if (!choose(open)) return std::nullopt;
    return std::move(draft_);
  }

 private:
  bool reachable(const Draft& goal) {
    Tuner tuner(judge_, goal);
    return foothold(goal, Keep::ReplicaSize, tuner).has_value();
  }

  // Ratios are on the whole order, so a part of it need not keep them.
  bool has_a_chance(const Draft& part) {
    Tuner tuner(judge_, part);
    return judge_.passes(smallest(part, tuner.dials(), Keep::ReplicaSize),
                         Excuse::PriceAndRatios) ||
           reachable(part);
  }

  // Leaves the draft as it was, unless it succeeds.
  bool choose(std::span<const Profile> open) {
    if (reachable(draft_)) return true;
    if (open.empty()) return false;
    const Profile& profile = open.front();
    const std::span<const Profile> rest = open.subspan(1);
    const std::vector<Swap> choices = choices_for(draft_.order.services[profile.front()], judge_);
    for (const Swap& choice : choices) {
      if (dead_ends_ >= kMostDeadEnds || !judge_.may_go_on()) break;
      draft_ = swapped(std::move(draft_), profile, choice);
      if ((rest.empty() || has_a_chance(without(draft_, rest))) && choose(rest)) return true;
    }
    ++dead_ends_;
    draft_ = swapped(std::move(draft_), profile, choices.front());
    return false;
  }

  Draft draft_;
  Judge& judge_;
  int dead_ends_ = 0;
};

}  // namespace

bool has_a_way(const Draft& draft, Judge& judge) {
  return SwapSearch(draft, judge).run().has_value();
}

Draft smallest_form(const Draft& draft, Judge& judge) {
  Tuner tuner(judge, draft);
  return tuner.raised(smallest(draft, tuner.dials(), Keep::ReplicaSize));
}

std::optional<Draft> combine_changes(const Draft& draft, Keep keep, Judge& judge) {
  // Cards and storage classes change only if no amounts would do with its own.
  const Draft goal = SwapSearch(draft, judge).run().value_or(draft);
  Tuner tuner(judge, goal);
  std::optional<Draft> base = foothold(goal, keep, tuner);
  if (!base) return std::nullopt;
  // GPUs are what the tenant came for, so they are given back first.
  for (const std::vector<Kind>& kinds : {std::vector{Kind::Gpus},
                                         {Kind::Ips},
                                         {Kind::Memory, Kind::Cpu, Kind::Volume},
                                         {Kind::Count}}) {
    std::vector<Dial> dials = tuner.dials();
    std::erase_if(dials,
                  [&](const Dial& dial) { return std::ranges::count(kinds, dial.kind) == 0; });
    tuner.advance_together(*base, dials);
  }
  return tuner.tighten(tuner.raised(*base));
}

}  // namespace bidgate::advice
