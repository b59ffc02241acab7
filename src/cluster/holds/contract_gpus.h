#pragma once

#include "hold_book.h"
#include "inventory/inventory.h"
#include "steering/updates.h"

namespace bidgate::cluster {

// Tells the view which GPUs the owners with contracts have running, and have bids open on.
class ContractGpuCount {
 public:
  ContractGpuCount(Inventory& inventory, const HoldBook& holds, const Updates& updates)
      : inventory_(inventory), holds_(holds), updates_(updates) {}

  // It counts only what may have changed. For other contracts, unsettle the inventory first.
  void update(const policy::Contracts& contracts);

 private:
  Inventory& inventory_;
  const HoldBook& holds_;
  const Updates& updates_;
  std::uint64_t revision_ = 0;
  std::uint64_t gpu_moves_ = 0;
};

}  // namespace bidgate::cluster
