#pragma once

#include <map>
#include <set>

#include "bidgate/model/order.h"

namespace bidgate::cluster {

// As pin_cards(), for either form of a hold. `card_of` takes the index of a spot.
template <typename AnyHold, typename CardOf>
void pin_cards_of(AnyHold& hold, const CardOf& card_of) {
  if (!asks_for_gpus(hold.order)) return;
  std::vector<Service>& services = hold.order.services;
  std::vector<Service> asked = services;
  std::map<std::pair<std::uint32_t, Card>, std::uint32_t> parts;
  std::set<std::uint32_t> pinned;
  for (std::size_t at = 0; at < hold.spots.size(); ++at) {
    auto& spot = hold.spots[at];
    if (asked[spot.service].gpus == 0) continue;
    const auto [part, added] = parts.try_emplace({spot.service, card_of(at)}, spot.service);
    if (added) {
      if (!pinned.insert(spot.service).second) {
        part->second = static_cast<std::uint32_t>(services.size());
        services.push_back(asked[spot.service]);
        services.back().ips = services.back().endpoints = 0;
      }
      if (const Card& card = part->first.second; card != Card{})
        services[part->second].cards = {card};
      services[part->second].count = 0;
    }
    spot.service = part->second;
    services[spot.service].count += spot.replicas;
  }
  if (asked != services) hold.asked = std::move(asked);
}

}  // namespace bidgate::cluster
