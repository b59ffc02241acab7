#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "bidgate/akash/chain_order.h"

namespace bidgate::akash {

// Empty if there is no such key.
std::string_view value_of(std::span<const Attribute> attributes, std::string_view key);

// From a key such as vendor/nvidia/model/a100/ram/80Gi. Nothing for a key of another shape.
std::optional<Card> card_in_key(std::string_view key);

// Matches as the provider does. Anyone can post an order or sign an audit, so both sides can be
// long, and each question is one binary search. The attributes must outlive it.
class AttributeIndex {
 public:
  explicit AttributeIndex(std::span<const Attribute> attributes);

  // The values must be equal. A `*` at the end of the wanted key stands for anything but `/`.
  bool has(const Attribute& wanted) const;
  // Null if it has them all.
  const Attribute* first_missing(std::span<const Attribute> wanted) const;

 private:
  using Row = std::tuple<std::string_view, std::ptrdiff_t, std::string_view>;  // Value, depth, key.

  std::vector<Row> rows_;
};

}  // namespace bidgate::akash
