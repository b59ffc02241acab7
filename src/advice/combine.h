#pragma once

#include <optional>

#include "judge.h"

namespace bidgate::advice {

enum class Keep : std::uint8_t { ReplicaSize, ReplicaCount };

// A draft that passes but for its price, with as many changes as that takes. It starts from the
// smallest draft that passes, and gives the tenant's own figures back for as long as it can.
std::optional<Draft> combine_changes(const Draft& draft, Keep keep, Judge& judge);

// Whether any amounts, cards and storage classes would do.
bool has_a_way(const Draft& draft, Judge& judge);

// Every figure as low as the chain and the rules allow.
Draft smallest_form(const Draft& draft, Judge& judge);

}  // namespace bidgate::advice
