#pragma once

// The journal's format: the members of each stored struct, in the order that they are stored, and
// the numbers of each stored enum. Add a member's name at the end of its list, wherever it stands
// in the struct, and never move or drop one. Older records then give the member's default.

#include "bidgate/journal/record.h"
#include "bidgate/model/described.h"
#include "bidgate/model/order_id.h"

// clang-format off
namespace bidgate {

BIDGATE_DESCRIBE(Resources, cpu_millis, memory_bytes, ephemeral_storage_bytes, gpus, pods)
BIDGATE_DESCRIBE(Card, vendor, model, ram, interface)
BIDGATE_DESCRIBE(InstalledCards, card, count)
BIDGATE_DESCRIBE(Hardware, cards, storage_classes, architecture)
BIDGATE_DESCRIBE(Devices, amd_gpus, rdma_units)
BIDGATE_DESCRIBE(NodeLabel, key, value)
BIDGATE_DESCRIBE(Requirement, key, how, values)
BIDGATE_DESCRIBE(AntiAffinity, topology_key, service, interconnect_group)
BIDGATE_DESCRIBE(Constraints, node_terms, anti_affinity, tied_to, nominated)
BIDGATE_DESCRIBE(Node, name, exclusion, allocatable, hardware, passthrough_gpus, amd_gpus, extended,
                 labels)
BIDGATE_DESCRIBE(Pod, namespace_name, name, node, request, ram_volume_bytes, lease, starting,
                 unreadable, preferred_node, needs, passthrough_gpus, service, revision, unordered,
                 grace_seconds, amd_gpus, extended, constraints, interconnect_group)
BIDGATE_DESCRIBE(Lease, namespace_name, owner, created, closing, number)
BIDGATE_DESCRIBE(Volume, storage_class, bytes)
BIDGATE_DESCRIBE(Service, cpu_millis, memory_bytes, volumes, gpus, cards, count, endpoints, ips,
                 architecture, interconnect_group)
BIDGATE_DESCRIBE(Order, services, max_price, denom, price_precision, owner)
BIDGATE_DESCRIBE(OrderNumber, dseq, gseq, oseq)
BIDGATE_DESCRIBE(ProviderStatus, pending, active, available, available_storage_bytes)

constexpr int stored_number(Exclusion exclusion) {
  switch (exclusion) {
    case Exclusion::None: return 0;
    case Exclusion::Absent: return 1;
    case Exclusion::NotReady: return 2;
    case Exclusion::Cordoned: return 3;
    case Exclusion::NotAkash: return 4;
    case Exclusion::Tainted: return 5;
    case Exclusion::Unreadable: return 6;
  }
  return -1;
}

constexpr int stored_number(Requirement::Operator how) {
  switch (how) {
    case Requirement::Operator::In: return 0;
    case Requirement::Operator::NotIn: return 1;
    case Requirement::Operator::Exists: return 2;
    case Requirement::Operator::DoesNotExist: return 3;
    case Requirement::Operator::Gt: return 4;
    case Requirement::Operator::Lt: return 5;
  }
  return -1;
}

}  // namespace bidgate

namespace bidgate::policy {

BIDGATE_DESCRIBE(Price, per_block, usd_per_month)
BIDGATE_DESCRIBE(PaidLease, started, name, owner, per_gpu)
BIDGATE_DESCRIBE(GpuHistory, model, first_seen, changed, leased, leased_seconds, leases)
BIDGATE_DESCRIBE(GpuForecast, model, leases, leased_percent, quiet_days, wanted, typical, ample,
                 worth_keeping)
BIDGATE_DESCRIBE(Source<Decimal>, configured, stale, value)
BIDGATE_DESCRIBE(Source<std::shared_ptr<const Addresses>>, configured, stale, value)
BIDGATE_DESCRIBE(Source<StorageByClass>, configured, stale, value)
BIDGATE_DESCRIBE(Source<std::int64_t>, configured, stale, value)
BIDGATE_DESCRIBE(Sources, akt_usd, allow_list, deny_list, storage_bytes, ips)

}  // namespace bidgate::policy

namespace bidgate::cluster {

BIDGATE_DESCRIBE(SavedHold::Spot, service, node, replicas, steered)
BIDGATE_DESCRIBE(SavedHold, id, made, order, spots, lease, replanned, standing, twin_made, asked,
                 listed_pending, number, on_chain)
BIDGATE_DESCRIBE(InactiveLeases, totals, leases, pending, suspected, suspected_since)
BIDGATE_DESCRIBE(ProviderRecord, back, down, briefly, down_since, stayed_down, had_active, stuck)
BIDGATE_DESCRIBE(Vacancy, pod, node, request, cards, wait_until, gone, handed_out, devices)
BIDGATE_DESCRIBE(Update, lease, group, replicas, vacancies)
BIDGATE_DESCRIBE(SavedState, holds, last_hold, provider, updates, gpus, chain_current)

BIDGATE_DESCRIBE(NodeSeen, node)
BIDGATE_DESCRIBE(NodeGone, name)
BIDGATE_DESCRIBE(NodesListed, nodes)
BIDGATE_DESCRIBE(PodSeen, pod)
BIDGATE_DESCRIBE(PodGone, namespace_name, name)
BIDGATE_DESCRIBE(LeaseSeen, lease)
BIDGATE_DESCRIBE(LeaseGone, namespace_name)
BIDGATE_DESCRIBE(Fresh, kind, as_of)
BIDGATE_DESCRIBE(StatusFetched, status, requested, deciding)
BIDGATE_DESCRIBE(SourcesChanged, sources)
BIDGATE_DESCRIBE(BidNews, hold, made, order, state)
BIDGATE_DESCRIBE(ChainRead, current, bids)

constexpr int stored_number(Kind kind) {
  switch (kind) {
    case Kind::Nodes: return 0;
    case Kind::Namespaces: return 1;
    case Kind::Pods: return 2;
  }
  return -1;
}

constexpr int stored_number(Standing standing) {
  switch (standing) {
    case Standing::Live: return 0;
    case Standing::Dropped: return 1;
    case Standing::Settled: return 2;
  }
  return -1;
}

constexpr int stored_number(OnChain state) {
  switch (state) {
    case OnChain::Unknown: return 0;
    case OnChain::Open: return 1;
    case OnChain::Won: return 2;
    case OnChain::Ended: return 3;
  }
  return -1;
}

}  // namespace bidgate::cluster

namespace bidgate::journal {

BIDGATE_DESCRIBE(Placed, service, node, replicas)
BIDGATE_DESCRIBE(Steered, pod)
BIDGATE_DESCRIBE(Configured, rules)
BIDGATE_DESCRIBE(Freshness, nodes, namespaces, pods)
BIDGATE_DESCRIBE(Checkpoint, continues, rules, nodes, leases, has_pods, fresh, sources, memory,
                 pods)
BIDGATE_DESCRIBE(NodeSize, cpus, memory_gib, gpus, gpu_model)
BIDGATE_DESCRIBE(SizeUse, size, nodes, allocatable, requested)

}  // namespace bidgate::journal
// clang-format on
