#include "event_writer.h"

#include <utility>

namespace bidgate::journal {
namespace {

template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <typename... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

std::size_t index_of(cluster::Kind kind) {
  return static_cast<std::size_t>(kind);
}

void encode_leases(Encoder& out, const cluster::LeaseTable& table) {
  out(table.all().size());
  for (const auto& [name, lease] : table.all()) out(lease);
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
    add_record(Kind::Nodes, now, nodes->nodes);
  } else if (const auto* leases = std::get_if<cluster::LeasesListed>(&event)) {
    listed_[index_of(cluster::Kind::Namespaces)] = true;
    add_with(Kind::Leases, now, [&](Encoder& out) { encode_leases(out, *leases->table); });
  } else if (const auto* pods = std::get_if<cluster::PodsListed>(&event)) {
    listed_[index_of(cluster::Kind::Pods)] = true;
    batcher_.add_pods(*pods->table, take_prepared(*pods), now);
  }
}

void EventWriter::applied(const cluster::Event& event, bool changed, Time now) {
  using namespace cluster;
  // The writer's copy may have a pod that the Cluster saw no need to keep.
  if (!changed && !std::holds_alternative<PodGone>(event)) return;
  std::visit(Overloaded{
                 [&](const NodeSeen& seen) { add_record(Kind::Node, now, seen); },
                 [&](const NodeGone& gone) { add(Kind::NodeGone, now, gone); },
                 [&](const PodSeen& seen) { add_record(Kind::Pod, now, seen); },
                 [&](const PodGone& gone) { add(Kind::PodGone, now, gone); },
                 [&](const LeaseSeen& seen) { add(Kind::Lease, now, seen); },
                 [&](const LeaseGone& gone) { add(Kind::LeaseGone, now, gone); },
                 [&](const Fresh& fresh) {
                   unsaid_fresh_.at(index_of(fresh.kind)) =
                       Fresh{fresh.kind, cluster_.fresh_as_of(fresh.kind).value_or(fresh.as_of)};
                 },
                 [&](const StatusFetched& status) { add(Kind::Status, now, status); },
                 [&](const StatusFailed&) { add(Kind::StatusFailed, now); },
                 [&](const SourcesChanged& next) { add_sources(next.sources, now); },
                 [&](const Tick&) { add(Kind::Tick, now); },
                 [](const NodesListed&) {},
                 [](const LeasesListed&) {},
                 [](const PodsListed&) {},
             },
             event);
}

void EventWriter::add_checkpoint(bool continues, const std::string& rules, Time now) {
  Checkpoint point{.continues = continues,
                   .rules = rules,
                   .sources = sources_,
                   .memory = cluster_.saved_state()};
  if (listed_[index_of(cluster::Kind::Nodes)]) point.nodes = cluster_.nodes();
  if (listed_[index_of(cluster::Kind::Namespaces)]) {
    point.leases.emplace();
    for (const auto& [name, lease] : cluster_.leases().all()) point.leases->push_back(lease);
  }
  point.has_pods = listed_[index_of(cluster::Kind::Pods)];
  for (std::size_t kind = 0; kind < point.fresh.size(); ++kind) {
    point.fresh.at(kind) = cluster_.fresh_as_of(static_cast<cluster::Kind>(kind));
  }
  batcher_.add_checkpoint(point, cluster_.pods(), now);
}

void EventWriter::add_freshness(Time now) {
  for (std::optional<cluster::Fresh>& fresh : unsaid_fresh_) {
    if (fresh) batcher_.add(Kind::Fresh, now, [&](Encoder& out) { out(*fresh); });
    fresh.reset();
  }
}

void EventWriter::add_sources(const policy::Sources& next, Time now) {
  // A null list stands for the one before, as lists are long and seldom change.
  policy::Sources brief = next;
  for (const auto list : {&policy::Sources::allow_list, &policy::Sources::deny_list}) {
    auto& value = (brief.*list).value;
    if (value && value == (sources_.*list).value) value.emplace(nullptr);
  }
  sources_ = next;
  add(Kind::Sources, now, brief);
}

std::shared_ptr<const PodChunks> EventWriter::take_prepared(const cluster::PodsListed& list) {
  const std::scoped_lock lock(prepared_mutex_);
  return prepared_table_.lock() == list.table ? std::exchange(prepared_, nullptr) : nullptr;
}

}  // namespace bidgate::journal
