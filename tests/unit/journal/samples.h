#pragma once

// The values whose bytes tests/data/journal-records.txt holds. No two members of one type in a
// struct agree in every sample, so a description that is reordered reads something else.
// A member that is added later must keep its default here.

#include <cstdint>

#include "bidgate/journal/record.h"

namespace bidgate::journal::samples {

// What a writer knew of. Format 1 grew twice, and format 3 added the chain.
enum class Age : std::uint8_t { Released, Updates, GpuHistory, Chain };

inline Time at(std::int64_t second) {
  return Time(std::chrono::seconds(1'800'000'000 + second));
}

inline Resources amounts(std::int64_t from) {
  return {.cpu_millis = from,
          .memory_bytes = (from + 1) << 30,
          .ephemeral_storage_bytes = from + 2,
          .gpus = from + 3,
          .pods = -from};
}

inline Card card() {
  return {.vendor = "nvidia", .model = "a100", .ram = "80Gi", .interface = "sxm"};
}

inline Hardware hardware() {
  return {.cards = {{.card = card(), .count = 8}}, .storage_classes = {"beta2", "beta3"}};
}

inline Node node(Age age, Exclusion exclusion = Exclusion::Cordoned) {
  return {.name = "g1",
          .exclusion = exclusion,
          .allocatable = amounts(10),
          .hardware = exclusion == Exclusion::Cordoned ? hardware() : Hardware{},
          .passthrough_gpus = age == Age::Released ? 0 : 2};
}

inline std::vector<Node> nodes(Age age) {
  using enum Exclusion;
  std::vector<Node> all;
  for (const Exclusion why : {None, Absent, NotReady, Cordoned, NotAkash, Tainted, Unreadable}) {
    all.push_back(node(age, why));
  }
  return all;
}

inline Pod pod(Age age, bool starting) {
  Pod made{.namespace_name = "shop",
           .name = "web",
           .node = "g1",
           .request = amounts(20),
           .ram_volume_bytes = 30,
           .lease = true,
           .starting = starting,
           .unreadable = false,
           .preferred_node = "g2",
           .needs = hardware()};
  if (age == Age::Released) return made;
  made.passthrough_gpus = 1;
  made.service = 4'000'000'000;
  made.revision = 31;
  made.unordered = amounts(40);
  made.grace_seconds = 32;
  return made;
}

inline OrderNumber number(Age age) {
  return age == Age::Chain ? OrderNumber{.dseq = UINT64_MAX, .gseq = 240, .oseq = 241}
                           : OrderNumber{};
}

inline Lease lease(Age age) {
  return {.namespace_name = "shop",
          .owner = "akash1a",
          .created = at(1),
          .closing = true,
          .number = number(age)};
}

inline Service service(std::int64_t count) {
  return {.cpu_millis = 1500,
          .memory_bytes = kGibibyte,
          .volumes = {{.storage_class = "beta3", .bytes = 50}},
          .gpus = 2,
          .cards = {card()},
          .count = count,
          .endpoints = 4,
          .ips = 5};
}

inline cluster::SavedHold hold(Age age, cluster::Standing standing) {
  cluster::SavedHold made{.id = 60,
                          .made = at(2),
                          .order = {.services = {service(7)},
                                    .max_price = Decimal::from_attos(Decimal::kMaxAttos),
                                    .denom = "uakt",
                                    .price_precision = 18,
                                    .owner = "akash1a"},
                          .spots = {{.service = 0, .node = "g1", .replicas = 6, .steered = 3}},
                          .lease = "shop",
                          .replanned = true,
                          .standing = standing,
                          .twin_made = at(3)};
  if (age == Age::Released) return made;
  made.asked = {service(9)};
  made.listed_pending = standing == cluster::Standing::Dropped;
  made.number = number(age);
  if (age == Age::Chain) made.on_chain = cluster::OnChain::Ended;
  return made;
}

// Each of the provider's flags follows `first` and `second` in a way of its own.
inline cluster::SavedState memory(Age age, bool first, bool second) {
  using enum cluster::Standing;
  cluster::SavedState made{.last_hold = 61, .provider = {.back = at(4), .down = first}};
  if (first) made.holds = {hold(age, Live), hold(age, Dropped), hold(age, Settled)};
  if (age == Age::Released) return made;
  made.provider.briefly = second;
  made.provider.down_since = at(5);
  made.provider.stayed_down = true;
  made.provider.had_active = false;
  made.provider.stuck = {{.totals = amounts(70),
                          .leases = 80,
                          .pending = 81,
                          .suspected = 82,
                          .suspected_since = at(6)}};
  const cluster::Vacancy vacancy{.pod = "web",
                                 .node = "g1",
                                 .request = amounts(90),
                                 .cards = {card()},
                                 .wait_until = at(7),
                                 .gone = at(8),
                                 .handed_out = at(9)};
  made.updates = {{.lease = "shop", .group = 100, .replicas = 101, .vacancies = {vacancy}}};
  if (age == Age::Updates) return made;
  made.gpus = {
      {.model = "a100",
       .first_seen = at(10),
       .changed = at(11),
       .leased = 110,
       .leased_seconds = 111,
       .leases = {{.started = at(12), .name = 112, .owner = 113, .per_gpu = amounts(120)}}}};
  made.chain_current = age == Age::Chain;
  return made;
}

inline policy::Sources sources() {
  const auto list = [](const char* owner) {
    return std::make_shared<const policy::Addresses>(policy::Addresses{owner, "akash1z"});
  };
  return {.akt_usd = {.configured = true, .stale = false, .value = Decimal(3)},
          .allow_list = {.configured = true, .stale = false, .value = list("akash1a")},
          .deny_list = {.configured = true, .stale = true, .value = list("akash1b")},
          .storage_bytes = {.configured = true, .value = policy::StorageByClass{{"beta3", 130}}},
          .ips = {.configured = true, .stale = false, .value = 131}};
}

inline Checkpoint checkpoint(Age age) {
  return {.continues = true,
          .rules = "mode: observe",
          .nodes = std::vector{node(age)},
          .leases = std::vector{lease(age)},
          .has_pods = false,
          .fresh = {at(13), std::nullopt, Time::max()},
          .sources = sources(),
          .memory = memory(age, false, true)};
}

// Calls visit(name, record) for one of each.
template <typename Visit>
void for_each(Age age, Visit visit) {
  using namespace cluster;
  visit("checkpoint", checkpoint(age));
  visit("holds", memory(age, true, false));
  visit("rules", Configured{"mode: observe"});
  visit("steer", Steered{pod(age, true)});
  visit("node", NodeSeen{node(age)});
  visit("node_gone", NodeGone{"g1"});
  visit("nodes", NodesListed{nodes(age)});
  visit("lease", LeaseSeen{lease(age)});
  visit("lease_gone", LeaseGone{"shop"});
  visit("pod", PodSeen{pod(age, false)});
  visit("pod_gone", PodGone{.namespace_name = "shop", .name = "web"});
  visit("fresh", std::vector<Fresh>{
                     {Kind::Nodes, at(14)}, {Kind::Namespaces, at(15)}, {Kind::Pods, at(16)}});
  visit("sources", SourcesChanged{sources()});
  visit("status", StatusFetched{.status = {.pending = {amounts(140)},
                                           .active = {amounts(150)},
                                           .available = amounts(160),
                                           .available_storage_bytes = {{"beta3", 170}}},
                                .requested = at(17),
                                .deciding = {amounts(180)}});
  visit("use", std::vector<SizeUse>{
                   {.size = {.cpus = 190, .memory_gib = 191, .gpus = 192, .gpu_model = "a100"},
                    .nodes = 193,
                    .allocatable = amounts(200),
                    .requested = amounts(210)}});
  visit("price", policy::Price{.per_block = Decimal(220), .usd_per_month = Decimal(221)});
  visit("placed", Placed{.service = 230, .node = "g1", .replicas = 231});
  if (age != Age::Chain) return;
  ChainRead read{.current = true};
  for (const OnChain state : {OnChain::Unknown, OnChain::Open, OnChain::Won, OnChain::Ended}) {
    read.bids.push_back({.hold = 250, .made = at(18), .order = number(age), .state = state});
  }
  visit("chain", read);
}

}  // namespace bidgate::journal::samples
