#pragma once

// What is stored of each type, in order. These lists are the journal's format: a change to one, or
// to the numbers of an enum in one, needs a new kJournalFormat and a way to read the old.
// A record's extras() follow its fields(). One without them is whole, and has their defaults.
// The types most likely to grow are unpacked whole, so that a new member does not compile.

#include <concepts>
#include <tuple>
#include <type_traits>

#include "bidgate/journal/record.h"

namespace bidgate::journal {

template <typename Actual, typename Plain>
concept Is = std::same_as<std::remove_const_t<Actual>, Plain>;

// clang-format off
auto fields(Is<Resources> auto& v) {
  return std::tie(v.cpu_millis, v.memory_bytes, v.ephemeral_storage_bytes, v.gpus, v.pods);
}
auto fields(Is<Card> auto& v) { return std::tie(v.vendor, v.model, v.ram, v.interface); }
auto fields(Is<InstalledCards> auto& v) { return std::tie(v.card, v.count); }
auto fields(Is<Hardware> auto& v) { return std::tie(v.cards, v.storage_classes); }
auto fields(Is<Node> auto& v) {
  auto& [name, exclusion, allocatable, hardware, extra_passthrough] = v;
  return std::tie(name, exclusion, allocatable, hardware);
}
auto fields(Is<Pod> auto& v) {
  auto& [space, name, node, request, ram, lease, starting, unreadable, preferred, needs,
         extra_passthrough, extra_service, extra_revision, extra_unordered, extra_grace] = v;
  return std::tie(space, name, node, request, ram, lease, starting, unreadable, preferred, needs);
}
auto fields(Is<Lease> auto& v) {
  auto& [space, owner, created, closing] = v;
  return std::tie(space, owner, created, closing);
}

auto fields(Is<Volume> auto& v) { return std::tie(v.storage_class, v.bytes); }
auto fields(Is<Service> auto& v) {
  auto& [cpu, memory, volumes, gpus, cards, count, endpoints, ips] = v;
  return std::tie(cpu, memory, volumes, gpus, cards, count, endpoints, ips);
}
// Without its owner, who has a column.
auto terms_of(Is<Order> auto& v) {
  return std::tie(v.services, v.max_price, v.denom, v.price_precision);
}
auto fields(Is<Order> auto& v) { return std::tuple_cat(terms_of(v), std::tie(v.owner)); }
auto fields(Is<policy::Price> auto& v) { return std::tie(v.per_block, v.usd_per_month); }
auto fields(Is<Placed> auto& v) { return std::tie(v.service, v.node, v.replicas); }

auto fields(Is<cluster::SavedHold::Spot> auto& v) {
  return std::tie(v.service, v.node, v.replicas, v.steered);
}
auto fields(Is<cluster::SavedHold> auto& v) {
  auto& [id, made, order, spots, lease, replanned, standing, twin_made, extra_asked,
         extra_listed_pending] = v;
  return std::tie(id, made, order, spots, lease, replanned, standing, twin_made);
}
auto fields(Is<cluster::SavedState> auto& v) {
  auto& [holds, last_hold, provider, extra_updates, extra_gpus] = v;
  return std::tie(holds, last_hold, provider.back, provider.down);
}
auto fields(Is<cluster::InactiveLeases> auto& v) {
  return std::tie(v.totals, v.leases, v.pending, v.suspected, v.suspected_since);
}
auto fields(Is<cluster::Vacancy> auto& v) {
  auto& [pod, node, request, cards, wait_until, gone, handed_out] = v;
  return std::tie(pod, node, request, cards, wait_until, gone, handed_out);
}
auto fields(Is<cluster::Update> auto& v) {
  return std::tie(v.lease, v.group, v.replicas, v.vacancies);
}

auto fields(Is<policy::PaidLease> auto& v) {
  auto& [started, name, owner, per_gpu] = v;
  return std::tie(started, name, owner, per_gpu);
}
auto fields(Is<policy::GpuHistory> auto& v) {
  auto& [model, first_seen, changed, leased, leased_seconds, leases] = v;
  return std::tie(model, first_seen, changed, leased, leased_seconds, leases);
}

template <typename Source>
  requires requires(Source source) { source.configured; }
auto fields(Source& v) { return std::tie(v.configured, v.stale, v.value); }
auto fields(Is<policy::Sources> auto& v) {
  return std::tie(v.akt_usd, v.allow_list, v.deny_list, v.storage_bytes, v.ips);
}
auto fields(Is<ProviderStatus> auto& v) {
  return std::tie(v.pending, v.active, v.available, v.available_storage_bytes);
}

auto fields(Is<cluster::NodeSeen> auto& v) { return std::tie(v.node); }
auto fields(Is<cluster::NodeGone> auto& v) { return std::tie(v.name); }
auto fields(Is<cluster::PodSeen> auto& v) { return std::tie(v.pod); }
auto fields(Is<cluster::PodGone> auto& v) { return std::tie(v.namespace_name, v.name); }
auto fields(Is<cluster::LeaseSeen> auto& v) { return std::tie(v.lease); }
auto fields(Is<cluster::LeaseGone> auto& v) { return std::tie(v.namespace_name); }
auto fields(Is<cluster::Fresh> auto& v) { return std::tie(v.kind, v.as_of); }
auto fields(Is<cluster::StatusFetched> auto& v) {
  return std::tie(v.status, v.requested, v.deciding);
}

auto fields(Is<Checkpoint> auto& v) {
  return std::tie(v.continues, v.rules, v.nodes, v.leases, v.has_pods, v.fresh[0], v.fresh[1],
                  v.fresh[2], v.sources, v.memory);
}
auto fields(Is<NodeSize> auto& v) { return std::tie(v.cpus, v.memory_gib, v.gpus, v.gpu_model); }
auto fields(Is<SizeUse> auto& v) { return std::tie(v.size, v.nodes, v.allocatable, v.requested); }
// clang-format on

// `code` is an Encoder or a Decoder.
void extras(Is<Pod> auto& v, auto& code) {
  code(v.passthrough_gpus, v.service, v.revision, v.unordered, v.grace_seconds);
}
void extras(Is<cluster::PodSeen> auto& v, auto& code) {
  extras(v.pod, code);
}
void extras(Is<cluster::NodeSeen> auto& v, auto& code) {
  code(v.node.passthrough_gpus);
}
void extras(Is<std::vector<Node>> auto& v, auto& code) {
  for (auto& node : v) code(node.passthrough_gpus);
}
void extras(Is<cluster::SavedState> auto& v, auto& code) {
  for (auto& hold : v.holds) code(hold.asked, hold.listed_pending);
  auto& [back, down, briefly, down_since, stayed_down, had_active, stuck] = v.provider;
  code(briefly, down_since, stayed_down, had_active, stuck, v.updates);
  if (code.goes_on()) code(v.gpus);
}
void extras(Is<Checkpoint> auto& v, auto& code) {
  if (v.nodes) extras(*v.nodes, code);
  extras(v.memory, code);
}

}  // namespace bidgate::journal
