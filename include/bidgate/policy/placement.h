#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/policy/decision.h"
#include "bidgate/policy/settings.h"
#include "bidgate/policy/trial.h"

namespace bidgate::policy {

// Where a lease that is already won can go and keep the rules.
std::optional<Placement> place_by_the_rules(const Order& order, const Trial& trial,
                                            const Settings& settings);

// Where a lease that is already won should go. It will run somewhere, so if no placement keeps the
// reserves, this gives the best one that merely fits.
std::optional<Placement> place_won(const Order& order, const Trial& trial,
                                   const Settings& settings);

// Where as many of the service's replicas as fit should go, as for place_won().
Placement place_what_fits(const Service& service, const Trial& trial, const Settings& settings);

// Whether a node with this hardware has the service's architecture and storage classes, and enough
// of its cards for a replica.
bool suits(const Hardware& hardware, const Service& service);

// As in the provider, an order or a node that names no architecture goes with any.
bool has_architecture(const Hardware& hardware, const Service& service);
bool has_storage_classes(const Hardware& hardware, const Service& service);
bool has_persistent_class(const Hardware& hardware);

// By hardware: how many of its cards the service would not take, or kUnsuited.
inline constexpr std::int64_t kUnsuited = -1;
std::vector<std::int64_t> other_cards(const Service& service, const ClusterView& view);

// Whether the service would take this card.
bool accepts(const Service& service, const Card& installed);

}  // namespace bidgate::policy
