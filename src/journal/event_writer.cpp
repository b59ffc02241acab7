#include "event_writer.h"

#include <utility>

namespace bidgate::journal {
namespace {

std::size_t index_of(cluster::Kind kind) {
  return static_cast<std::size_t>(kind);
}

void encode_leases(Encoder& out, const cluster::LeaseTable& table) {
  out(table.all().size());
  for (const Lease& lease : table.all()) out(lease);
}

}  // namespace

void EventWriter::prepare(const cluster::Event& event) {
  const auto* list = std::get_if<cluster::PodsListed>(&event);
  if (list == nullptr) return;
  std::shared_ptr<const PodChunks> chunks = encode_pods(*list->table, true);
  const std::scoped_lock lock(prepared_mutex_);
  prepared_table_ = list->table;
  prepared_ = std::move(chunks);
}

void EventWriter::applying(const cluster::Event& event, Time now) {
  if (const auto* nodes = std::get_if<cluster::NodesListed>(&event)) {
    listed_[index_of(cluster::Kind::Nodes)] = true;
    add(Kind::Nodes, now, *nodes);
  } else if (const auto* leases = std::get_if<cluster::LeasesListed>(&event)) {
    listed_[index_of(cluster::Kind::Namespaces)] = true;
    add_with(Kind::Leases, now, [&](Encoder& out) { encode_leases(out, *leases->table); });
  } else if (const auto* pods = std::get_if<cluster::PodsListed>(&event)) {
    listed_[index_of(cluster::Kind::Pods)] = true;
    batcher_.add_pods(*pods->table, take_prepared(*pods), now);
  }
}

void EventWriter::applied(const cluster::Event& event, bool changed, Time now) {
  // The writer's copy may have a pod that the Cluster saw no need to keep.
  if (!changed && !std::holds_alternative<cluster::PodGone>(event)) return;
  std::visit([&](const auto& which) { add_applied(which, now); }, event);
}

void EventWriter::add_checkpoint(bool continues, const std::string& rules, Time now) {
  Checkpoint point{.continues = continues,
                   .rules = rules,
                   .has_pods = listed_[index_of(cluster::Kind::Pods)],
                   .fresh = {cluster_.fresh_as_of(cluster::Kind::Nodes),
                             cluster_.fresh_as_of(cluster::Kind::Namespaces),
                             cluster_.fresh_as_of(cluster::Kind::Pods)},
                   .sources = sources_,
                   .memory = cluster_.saved_state()};
  if (listed_[index_of(cluster::Kind::Nodes)]) point.nodes = cluster_.nodes();
  if (listed_[index_of(cluster::Kind::Namespaces)]) {
    point.leases.emplace();
    for (const Lease& lease : cluster_.leases().all()) point.leases->push_back(lease);
  }
  batcher_.add_checkpoint(point, cluster_.pods(), now);
}

void EventWriter::add_freshness(Time now) {
  for (std::optional<cluster::Fresh>& fresh : unsaid_fresh_) {
    if (fresh) batcher_.add(Kind::Fresh, now, [&](Encoder& out) { out(*fresh); });
    fresh.reset();
  }
}

void EventWriter::add_applied(const cluster::Fresh& fresh, Time /*now*/) {
  unsaid_fresh_.at(index_of(fresh.kind)) =
      cluster::Fresh{fresh.kind, cluster_.fresh_as_of(fresh.kind).value_or(fresh.as_of)};
}

void EventWriter::add_applied(const cluster::SourcesChanged& changed, Time now) {
  // A null list stands for the one before, as lists are long and seldom change.
  cluster::SourcesChanged brief = changed;
  for (const auto list : {&policy::Sources::allow_list, &policy::Sources::deny_list}) {
    auto& value = (brief.sources.*list).value;
    if (value && value == (sources_.*list).value) value.emplace(nullptr);
  }
  sources_ = changed.sources;
  add(Kind::Sources, now, brief);
}

std::shared_ptr<const PodChunks> EventWriter::take_prepared(const cluster::PodsListed& list) {
  const std::scoped_lock lock(prepared_mutex_);
  return prepared_table_.lock() == list.table ? std::exchange(prepared_, nullptr) : nullptr;
}

}  // namespace bidgate::journal
