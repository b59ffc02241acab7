#include "swaps.h"

#include <set>

#include "bidgate/policy/placement.h"

namespace bidgate::advice {

std::vector<Swap> other_cards(const Service& replica, const Judge& judge) {
  std::vector<Swap> swaps;
  if (replica.gpus == 0) return swaps;
  for (const Card& card : judge.cards()) {
    if (policy::accepts(replica, card)) continue;
    Swap swap = replica;
    swap.cards = {{card.vendor, card.model}};
    // For another variant of a model that is named already, say what differs.
    const auto named = std::ranges::find(replica.cards, card.model, &Card::model);
    if (named != replica.cards.end()) {
      if (!named->ram.empty()) swap.cards[0].ram = card.ram;
      if (!named->interface.empty()) swap.cards[0].interface = card.interface;
    }
    if (std::ranges::count(swaps, swap) == 0) swaps.push_back(std::move(swap));
  }
  return swaps;
}

std::vector<Swap> other_storage_classes(const Service& replica, const Judge& judge) {
  std::set<std::string> classes;
  for (const Hardware& hardware : judge.view().hardware) {
    classes.insert(hardware.storage_classes.begin(), hardware.storage_classes.end());
  }
  std::vector<Swap> swaps;
  const auto add = [&](const Swap& swap) {
    if (swap != replica && std::ranges::count(swaps, swap) == 0) swaps.push_back(swap);
  };
  // Downwards, since beta3 is faster than beta2.
  for (auto name = classes.rbegin(); name != classes.rend(); ++name) {
    if (!Volume{*name}.persistent()) continue;
    Swap all = replica;
    for (std::size_t i = 0; i < replica.volumes.size(); ++i) {
      if (!replica.volumes[i].persistent()) continue;
      Swap one = replica;
      one.volumes[i].storage_class = all.volumes[i].storage_class = *name;
      add(one);
    }
    add(all);
  }
  return swaps;
}

Draft swapped(Draft draft, const Profile& profile, const Swap& swap) {
  for (const std::size_t i : profile) {
    draft.order.services[i].cards = swap.cards;
    draft.order.services[i].volumes = swap.volumes;
  }
  return draft;
}

}  // namespace bidgate::advice
