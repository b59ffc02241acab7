#include "inventory.h"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "unbound_pods.h"

namespace bidgate::cluster {

bool Inventory::put_node(const Node& node) {
  const NodeId id = id_of(node.name);
  if (node_at(id) == node) return false;
  policy::describe_node(view_, id, node);
  own_exclusions_[id] = node.exclusion;
  load_node(id);
  settled_ = false;
  return true;
}

bool Inventory::erase_node(const std::string& name) {
  const std::optional<NodeId> id = find_node(name);
  if (!id || !put_node({name, Exclusion::Absent})) return false;
  release_if_unused(*id);
  return true;
}

bool Inventory::put_pod(const Pod& pod) {
  const std::optional<Pod> before = pods_.find(pod.namespace_name, pod.name);
  if (!pods_.put(pod)) return false;
  if (before) load_node(before->node);
  load_node(pod.node);
  check_namespace(pod.namespace_name);
  settled_ = false;
  return true;
}

bool Inventory::erase_pod(const std::string& namespace_name, const std::string& name) {
  const std::optional<Pod> before = pods_.find(namespace_name, name);
  if (!before) return false;
  pods_.erase(namespace_name, name);
  load_node(before->node);
  check_namespace(namespace_name);
  settled_ = false;
  return true;
}

void Inventory::put_lease(const Lease& lease) {
  leases_.put(lease);
  check_namespace(lease.namespace_name);
}

void Inventory::erase_lease(const std::string& name) {
  leases_.erase(name);
  check_namespace(name);
}

bool Inventory::mark_fresh(Kind kind, Time as_of) {
  std::optional<Time>& known = sync_of(kind).fresh_as_of;
  return std::exchange(known, as_of) != as_of;
}

void Inventory::replace_nodes(const std::vector<Node>& nodes) {
  std::unordered_set<std::string_view> listed;
  for (const Node& node : nodes) listed.insert(node.name);
  std::vector<std::string> gone;
  for (const auto& [name, id] : ids_) {
    if (!listed.contains(name)) gone.push_back(name);
  }
  for (const std::string& name : gone) erase_node(name);
  for (const Node& node : nodes) put_node(node);
  sync_of(Kind::Nodes).listed = true;
}

void Inventory::swap_pods(PodTable& table) {
  std::swap(pods_, table);
  for (const auto& [name, id] : ids_) load_node(id);
  sync_of(Kind::Pods).listed = true;
  check_all_namespaces();
  settled_ = false;
}

void Inventory::swap_leases(LeaseTable& table) {
  std::swap(leases_, table);
  sync_of(Kind::Namespaces).listed = true;
  check_all_namespaces();
}

void Inventory::settle(const policy::Settings& settings) {
  if (std::exchange(settled_, true)) return;
  view_.demand = pods_.demand().summary();
  if (has_pending_) {
    for (policy::NodeView& node : view_.nodes) node.pending = {};
  }
  has_pending_ = !pods_.unbound().empty();
  if (!has_pending_) return;
  // The scheduler knows nothing of holds. One that loses its room to a pod is moved afterwards.
  const WithoutHolds unheld(view_);
  expect_unbound_pods(*this, settings);
}

void Inventory::update_doubt(Time now, Duration max_staleness) {
  Time oldest = Time::max();
  for (const Sync& sync : kinds_) {
    if (!sync.listed || !sync.fresh_as_of) {
      view_.doubt = "the first sync with the cluster has not finished";
      return;
    }
    oldest = std::min(oldest, *sync.fresh_as_of);
  }
  view_.doubt.clear();
  if (oldest >= now || now - oldest <= max_staleness) return;
  view_.doubt = fmt::format("the view of the cluster is {} s old, above the limit of {} s",
                            std::chrono::ceil<std::chrono::seconds>(now - oldest).count(),
                            std::chrono::floor<std::chrono::seconds>(max_staleness).count());
}

NodeId Inventory::id_of(const std::string& name) {
  if (const std::optional<NodeId> known = find_node(name)) return *known;
  if (spare_ids_.empty()) {
    spare_ids_.push_back(static_cast<NodeId>(view_.nodes.size()));
    view_.nodes.emplace_back();
    own_exclusions_.push_back(Exclusion::Absent);
  }
  const NodeId id = spare_ids_.back();
  spare_ids_.pop_back();
  view_.nodes[id] = {.name = name};
  ids_.emplace(name, id);
  return id;
}

std::optional<NodeId> Inventory::find_node(const std::string& name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

void Inventory::add_held(NodeId id, const Resources& amounts) {
  view_.nodes[id].held += amounts;
  release_if_unused(id);
}

std::vector<Node> Inventory::nodes() const {
  std::vector<Node> nodes;
  for (NodeId id = 0; id < view_.nodes.size(); ++id) {
    if (own_exclusions_[id] != Exclusion::Absent) nodes.push_back(node_at(id));
  }
  return nodes;
}

std::optional<Time> Inventory::fresh_as_of(Kind kind) const {
  const Sync& sync = kinds_.at(static_cast<std::size_t>(kind));
  return sync.listed ? sync.fresh_as_of : std::nullopt;
}

Node Inventory::node_at(NodeId id) const {
  const policy::NodeView& node = view_.nodes[id];
  return {node.name, own_exclusions_[id], node.allocatable, view_.hardware[node.hardware]};
}

void Inventory::load_node(NodeId id) {
  policy::NodeView& node = view_.nodes[id];
  const auto found = pods_.by_node().find(node.name);
  const auto load = found == pods_.by_node().end() ? PodTable::NodeLoad{} : found->second;
  node.used = load.used;
  node.leased = load.leased;
  node.exclusion = own_exclusions_[id];
  if (node.eligible() && load.unreadable_pods > 0) node.exclusion = Exclusion::Unreadable;
}

void Inventory::load_node(const std::string& name) {
  if (const std::optional<NodeId> id = find_node(name)) load_node(*id);
}

void Inventory::check_namespace(const std::string& name) {
  if (pods_.by_lease().contains(name) && leases_.find(name) == nullptr) {
    without_namespace_.insert(name);
  } else {
    without_namespace_.erase(name);
  }
}

void Inventory::check_all_namespaces() {
  without_namespace_.clear();
  if (!listed(Kind::Namespaces)) return;
  for (const auto& [name, load] : pods_.by_lease()) {
    if (leases_.find(name) == nullptr) without_namespace_.insert(name);
  }
}

void Inventory::release_if_unused(NodeId id) {
  policy::NodeView& node = view_.nodes[id];
  if (node.exclusion != Exclusion::Absent || node.held.pods > 0) return;
  ids_.erase(node.name);
  spare_ids_.push_back(id);
  node = {};
}

WithoutHolds::WithoutHolds(policy::ClusterView& view) : view_(view) {
  for (NodeId id = 0; id < view.nodes.size(); ++id) {
    Resources& held = view.nodes[id].held;
    if (held.pods > 0) held_.emplace_back(id, std::exchange(held, {}));
  }
}

WithoutHolds::~WithoutHolds() {
  for (const auto& [id, held] : held_) view_.nodes[id].held = held;
}

}  // namespace bidgate::cluster
