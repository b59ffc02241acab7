#pragma once

// An Akash provider and kube-scheduler, in as few lines as the promise depends on. They share no
// arithmetic with the policy.

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "bidgate/model/objects.h"
#include "bidgate/model/order.h"

namespace bidgate::testing {

using RoomByNode = std::map<std::string, Resources>;

inline Resources request_of(const Service& service) {
  return {service.cpu_millis, service.memory_bytes, 0, service.gpus, 1};
}

inline bool has_card_for(const Node& node, const Service& service) {
  return service.gpus == 0 ||
         (!node.hardware.cards.empty() && satisfies(node.hardware.cards[0].card, service.cards[0]));
}

// Books a service on the first nodes that fit, with no regard to pod slots.
inline bool book_first_fit(const std::map<std::string, Node>& nodes, const Service& service,
                           RoomByNode& count) {
  RoomByNode after = count;
  Resources each = request_of(service);
  each.pods = 0;
  std::int64_t left = service.count;
  for (auto& [name, room] : after) {
    for (; left > 0 && has_card_for(nodes.at(name), service) && each.fits_in(room); --left) {
      room -= each;
    }
  }
  if (left == 0) count = std::move(after);
  return left == 0;
}

// The preferred node if it fits, and else the emptiest. Affinity names a model, and not its ram.
inline std::optional<std::string> schedule(const std::map<std::string, Node>& nodes,
                                           const RoomByNode& free, const Pod& pod) {
  std::optional<std::string> best;
  for (const auto& [name, room] : free) {
    const Service like{.gpus = pod.request.gpus,
                       .cards = {pod.needs.cards.empty() ? Card{} : pod.needs.cards[0].card}};
    if (!pod.request.fits_in(room) || !has_card_for(nodes.at(name), like)) continue;
    if (name == pod.preferred_node) return name;
    if (!best || room.cpu_millis > free.at(*best).cpu_millis) best = name;
  }
  return best;
}

}  // namespace bidgate::testing
