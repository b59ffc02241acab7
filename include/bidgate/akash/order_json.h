#pragma once

// An order as the provider writes it to the hook's stdin.
//
// The provider names one card for each vendor. So that a service which accepts several can be
// written too, a vendor may also hold a list: {"nvidia": [{"model": "a100"}, {"model": "h100"}]}.
// Likewise an entry may have "cpu_arch": "arm64", and its GPU's attributes may have
// "interconnect": {"group": "pair0"}, neither of which a provider writes today.

#include <cstddef>
#include <string>
#include <string_view>

#include "bidgate/model/order.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::akash {

// Holds and logs keep an order's text, so it is bounded.
inline constexpr std::size_t kMaxNameBytes = 128;
inline constexpr std::size_t kMaxCards = 256;

// Both give a valid order with no owner, or throw InputError, naming the field. Unknown fields
// are ignored.
Order parse_order(std::string_view json);
Order read_order(const text::Field& order);

// One JSON object, without the owner. Reading it gives the order back, its cards grouped by vendor.
std::string order_json(const Order& order);

// Each throws InputError for a name that no provider would take.
std::string read_architecture(const text::Field& field);
std::string read_interconnect_group(const text::Field& field);

// Without its vendor. An SDL spells it the same way.
void write_card(text::JsonWriter& json, const Card& card);

}  // namespace bidgate::akash
