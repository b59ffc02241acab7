#include "combine.h"

#include "swaps.h"
#include "tuner.h"

namespace bidgate::policy {
namespace {

using Kind = Dial::Kind;

Draft only(const Draft& draft, const Profile& profile) {
  Draft part{{{},
              draft.order.max_price,
              draft.order.denom,
              draft.order.price_precision,
              draft.order.owner}};
  for (const std::size_t i : profile) {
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

// The card and the storage classes with which the profile has a chance, if by itself it has none.
std::optional<Swap> swap_for(const Draft& draft, const Profile& profile, Judge& judge) {
  const Service& replica = draft.order.services[profile.front()];
  std::vector<Swap> by_card = other_cards(replica, judge);
  by_card.insert(by_card.begin(), replica);
  const Draft alone = only(draft, profile);
  const Profile everything = profiles_of(alone).front();
  for (const Swap& with_card : by_card) {
    std::vector<Swap> swaps = other_storage_classes(with_card, judge);
    swaps.insert(swaps.begin(), with_card);
    if (by_card.size() == 1 && swaps.size() == 1) break;
    for (const Swap& swap : swaps) {
      if (!judge.may_go_on()) return std::nullopt;
      Tuner tuner(judge, swapped(alone, everything, swap));
      const Draft base =
          smallest(swapped(alone, everything, swap), tuner.dials(), Keep::ReplicaSize);
      if (judge.passes(tuner.raised(base), Excuse::PriceAndRatios)) return swap;
    }
  }
  return std::nullopt;
}

// The draft, with other cards and storage classes if no amounts would do with its own.
Draft within_reach(Draft draft, Judge& judge) {
  const auto reachable = [&](const Draft& goal) {
    Tuner tuner(judge, goal);
    return foothold(goal, Keep::ReplicaSize, tuner).has_value();
  };
  if (reachable(draft)) return draft;
  const std::vector<Profile> profiles = profiles_of(draft);
  for (const Profile& profile : profiles) {
    const std::optional<Swap> swap = swap_for(draft, profile, judge);
    if (swap) draft = swapped(std::move(draft), profile, *swap);
  }
  if (reachable(draft)) return draft;
  // Each has a chance by itself, so two may want the same last card.
  for (const Profile& profile : profiles) {
    for (const Swap& swap : other_cards(draft.order.services[profile.front()], judge)) {
      if (!judge.may_go_on()) return draft;
      if (Draft trial = swapped(draft, profile, swap); reachable(trial)) return trial;
    }
  }
  return draft;
}

}  // namespace

std::optional<Draft> combine_changes(const Draft& draft, Keep keep, Judge& judge) {
  const Draft goal = within_reach(draft, judge);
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

}  // namespace bidgate::policy
