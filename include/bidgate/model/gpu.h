#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace bidgate {

// A kind of GPU. In an order an empty field means any; on a node it means unknown.
// Readers store vendor, model and interface in lower case, and turn "*" into empty.
struct Card {
  std::string vendor;     // "nvidia" or "amd"
  std::string model;      // "a100"
  std::string ram;        // "80Gi"
  std::string interface;  // "pcie" or "sxm"

  auto operator<=>(const Card&) const = default;
};

struct InstalledCards {
  Card card;
  std::int64_t count = 0;

  auto operator<=>(const InstalledCards&) const = default;
};

// Whether `installed` is everything that `wanted` names.
bool satisfies(const Card& installed, const Card& wanted);

// "a100 80Gi sxm", or the vendor if the model is open.
std::string describe(const Card& card);

}  // namespace bidgate
