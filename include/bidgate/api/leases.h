#pragma once

// GET /v1/leases and GET /v1/unstrand, and the commands of those names. The first takes `owner`
// (an address or a part of one), `node` or `drain`, `limit` and `page`.

#include <vector>

#include "bidgate/api/decision.h"

namespace bidgate::api {

struct LeaseName {
  std::string owner;
  std::string dseq;  // It may not fit a double. Empty if the namespace's labels give none.
  std::int64_t gseq = 0, oseq = 0;
  std::string namespace_name;  // Empty if only the chain has shown the lease.
};
BIDGATE_DESCRIBE(LeaseName, owner, dseq, gseq, oseq, namespace_name)

struct LeaseIncome {
  Money usd_per_month;
  std::string price_from;  // "chain", "bid", or "estimate" for today's rates
};
BIDGATE_DESCRIBE(LeaseIncome, usd_per_month, price_from)

struct LeaseRow {
  Flat<LeaseName> name;
  std::vector<std::string> nodes;
  Time since;
  std::int64_t pods = 0;
  Flat<Size> size;
  std::int64_t gpus = 0;
  std::vector<std::string> gpu_models;
  Flat<LeaseIncome> income;
  Rounded stranded_gpus;  // For how many it takes the room that they lack.
  // "running", "starting", "closing", or "no_node" if some or all of it has nowhere to run.
  std::string state;
  std::optional<std::string> trouble;  // Why it has no node.
  // With ?drain=NODE. `drain_note` says why it does not fit, or what that depends on.
  std::optional<bool> fits_elsewhere;
  std::optional<std::string> drain_note;
};
BIDGATE_DESCRIBE(LeaseRow, name, nodes, since, pods, size, gpus, gpu_models, income, stranded_gpus,
                 state, trouble, fits_elsewhere, drain_note)

// Of all the leases that match, whatever the limit.
struct LeaseTotals {
  std::int64_t leases = 0, without_node = 0, stranding = 0, estimated = 0, gpus = 0;
  Money usd_per_month;
  std::optional<std::int64_t> nowhere_to_go;  // With ?drain=NODE.
};
BIDGATE_DESCRIBE(LeaseTotals, leases, without_node, stranding, estimated, gpus, usd_per_month,
                 nowhere_to_go)

struct Leases {
  std::optional<std::string> stale;  // Why the figures cannot be trusted.
  LeaseTotals totals;
  std::vector<std::string> notes;
  // First those that have no node or nowhere to go, then by the GPUs stranded, then by price.
  std::vector<LeaseRow> leases;
  std::optional<std::string> next;  // The `page` that follows, if there is one.
};
BIDGATE_DESCRIBE(Leases, stale, totals, notes, leases, next)

struct UnstrandStep {
  std::string action;  // "move" or "close"
  Flat<LeaseName> name;
  Flat<LeaseIncome> income;
  std::vector<std::string> pods;      // Those that move, which need not be all of the lease's.
  std::vector<std::string> from, to;  // Nodes. A closure has no `to`.
  std::vector<std::string> commands;  // For a shell, in order.
  std::optional<std::string> warning;
};
BIDGATE_DESCRIBE(UnstrandStep, action, name, income, pods, from, to, commands, warning)

// A node that has stranded GPUs now.
struct StrandedNode {
  std::string node, gpu_model;
  std::int64_t stranded_gpus = 0, freed_gpus = 0;  // Whole and healthy ones.
  Size per_gpu;                                    // What each freed GPU will have room for.
  Money gained_usd_per_month;
  std::optional<std::string> why_not;  // Why the rest stay stranded.
};
BIDGATE_DESCRIBE(StrandedNode, node, gpu_model, stranded_gpus, freed_gpus, per_gpu,
                 gained_usd_per_month, why_not)

struct Unstrand {
  std::optional<std::string> stale;
  std::int64_t stranded_gpus = 0, freed_gpus = 0;
  Money gained_usd_per_month;  // Once the freed GPUs are leased.
  Money lost_usd_per_month;
  std::vector<UnstrandStep> steps;
  std::vector<StrandedNode> nodes;
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Unstrand, stale, stranded_gpus, freed_gpus, gained_usd_per_month,
                 lost_usd_per_month, steps, nodes, notes)

}  // namespace bidgate::api
