#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace bidgate {

// Which of an owner's orders. The chain counts each part from 1, so all zeros is none.
struct OrderNumber {
  std::uint64_t dseq = 0;  // The deployment.
  std::uint32_t gseq = 0;  // Its group.
  std::uint32_t oseq = 0;  // Rises each time that the group is put out to bid again.

  bool known() const { return gseq != 0; }
  auto operator<=>(const OrderNumber&) const = default;
};

struct OrderId {
  std::string owner;
  OrderNumber number;

  auto operator<=>(const OrderId&) const = default;
};

}  // namespace bidgate
