#pragma once

#include "hold_book.h"
#include "inventory/inventory.h"
#include "steering/updates.h"

namespace bidgate::cluster {

// Tells the view which GPUs the owners with contracts have running, and have bids open on.
void count_contract_gpus(Inventory& inventory, const HoldBook& holds, const Updates& updates,
                         const policy::Contracts& contracts);

}  // namespace bidgate::cluster
