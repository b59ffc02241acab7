#pragma once

#include "bidgate/journal/ledger_entries.h"
#include "bidgate/journal/record.h"

namespace bidgate::journal {

// Both are in thousandths of a GPU, since a node with two models shares its use between them.
GpusByModel gpus_in(const policy::ClusterView& view);
// The journal's samples leave out the nodes that take no leases, and count every pod as a tenant's.
GpusByModel gpus_in(const std::vector<SizeUse>& sizes);

}  // namespace bidgate::journal
