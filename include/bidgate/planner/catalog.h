#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/model/objects.h"
#include "bidgate/model/order.h"

namespace bidgate::planner {

// A machine that can be bought.
struct NodeType {
  std::string name;
  std::int64_t size_cpu_millis = 0;  // Before the system's overhead.
  // After it. Ephemeral storage is kMaxAmount if the catalogue leaves it out.
  Resources allocatable;
  Hardware hardware;
  Decimal usd_per_hour;
  std::string architecture;          // Empty if the catalogue leaves it out.
  std::optional<bool> interconnect;  // Empty if the catalogue says of no type that it has one.
  std::map<std::string, std::string, std::less<>> labels;

  std::string_view architecture_or_usual() const {
    return architecture.empty() ? std::string_view("amd64") : architecture;
  }
};

// Whether the type has a card that the service takes. A ram or interface that the catalogue leaves
// out counts as the one that is asked for.
bool has_cards_for(const NodeType& type, const Service& service);

bool has_cpus_for(const NodeType& type, const Service& service);
bool has_interconnect_for(const NodeType& type, const Service& service);
// All three of those.
bool can_run(const NodeType& type, const Service& service);

using Catalog = std::vector<NodeType>;

// Throws InputError with the line and the cause.
Catalog parse_catalog(std::string_view yaml);

}  // namespace bidgate::planner
