#include "inventory.h"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "bidgate/model/checksum.h"
#include "pod_needs.h"
#include "tally.h"

namespace bidgate::cluster {
namespace {

std::vector<Card> cards_in(const Hardware& hardware) {
  std::vector<Card> cards;
  cards.reserve(hardware.cards.size());
  for (const InstalledCards& some : hardware.cards) cards.push_back(some.card);
  return cards;
}

// Nothing where it is the node's name.
std::optional<LabelValue> hostname_in(const NodeLabels& labels) {
  const auto label = std::ranges::find(labels, checksum(kHostnameLabel), &NodeLabel::key);
  return label == labels.end() ? std::nullopt : std::optional(label->value);
}

}  // namespace

bool Inventory::put_node(const Node& node) {
  const NodeId id = id_of(node.name);
  const Node before = node_at(id);
  if (before == node) return false;
  remember_cards(before, node);
  if (before.exclusion == Exclusion::Absent) by_name_.clear();
  policy::describe_node(view_, id, node);
  own_[id].exclusion = node.exclusion;
  own_[id].gpus = node.allocatable.gpus;
  set_traits(id, node);
  load_node(id);
  unsettle();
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
  if (before) unbound_.remove(*before);
  unbound_.add(pod);
  if (before) load_node(before->node);
  load_node(pod.node);
  check_namespace(pod.namespace_name);
  unsettle();
  return true;
}

std::optional<Pod> Inventory::erase_pod(const std::string& namespace_name,
                                        const std::string& name) {
  std::optional<Pod> before = pods_.erase(namespace_name, name);
  if (!before) return before;
  unbound_.remove(*before);
  load_node(before->node);
  check_namespace(namespace_name);
  unsettle();
  return before;
}

void Inventory::put_lease(const Lease& lease) {
  leases_.put(lease);
  check_namespace(lease.namespace_name);
  ++revision_;
}

void Inventory::erase_lease(const std::string& name) {
  leases_.erase(name);
  check_namespace(name);
  ++revision_;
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
  for (const auto& [key, pod] : table.unbound()) {
    if (pods_.find(pod.namespace_name, pod.name) != pod) unbound_.remove(pod);
  }
  for (const auto& [key, pod] : pods_.unbound()) {
    if (table.find(pod.namespace_name, pod.name) != pod) unbound_.add(pod);
  }
  for (const auto& [name, id] : ids_) load_node(id);
  sync_of(Kind::Pods).listed = true;
  check_all_namespaces();
  unsettle();
}

void Inventory::swap_leases(LeaseTable& table) {
  std::swap(leases_, table);
  sync_of(Kind::Namespaces).listed = true;
  check_all_namespaces();
  ++revision_;
}

void Inventory::settle(const policy::Settings& settings) {
  if (std::exchange(settled_, true)) return;
  view_.demand = pods_.demand();
  if (has_pending_) {
    for (policy::NodeView& node : view_.nodes) {
      if (node.pending == Resources{}) continue;  // Most need no write.
      node.pending = {};
      node.devices.pending = {};
    }
  }
  has_pending_ = !pods_.unbound().empty() || !pods_.tied().empty() || !kept_.empty();
  for (const auto& [name, amounts] : kept_) {
    const std::optional<NodeId> id = find_node(name);
    if (!id || !view_.nodes[*id].eligible()) continue;
    policy::NodeView& node = view_.nodes[*id];
    const auto devices = kept_devices_.find(name);
    expect_what_fits(node, amounts, devices == kept_devices_.end() ? Devices{} : devices->second);
  }
  expect_tied_pods();
  unbound_.expect(view_, ids_, settings);
}

std::optional<NodeId> Inventory::node_awaited_by(const Constraints& constraints) const {
  const auto selected = [&](NodeId id) {
    return constraints.selects(view_.nodes[id].name, traits_of(id).labels);
  };
  const std::optional<NodeId> named = find_node(constraints.tied_to);
  if (constraints.nominated || (named && selected(*named))) return named;
  const auto host = hostnames_.lower_bound({label_value(constraints.tied_to), 0});
  if (host != hostnames_.end() && selected(host->second)) return host->second;
  return std::nullopt;
}

// The scheduler keeps a nominated pod's room for it. Any other stands in a lease's way only if it
// fits.
void Inventory::expect_tied_pods() {
  for (const auto& [key, pod] : pods_.tied()) {
    const std::optional<NodeId> id = node_awaited_by(*pod.constraints);
    if (!id || !view_.nodes[*id].eligible()) continue;
    policy::NodeView& node = view_.nodes[*id];
    const Resources scheduled = pod.request - Resources{.memory_bytes = pod.ram_volume_bytes};
    const auto offered = [&](const auto& wanted) {
      return traits_of(*id).extended.contains(wanted.first);
    };
    if (pod.constraints->nominated ||
        (scheduled.fits_in(room_for_pods(node)) && std::ranges::all_of(pod.extended, offered))) {
      expect_what_fits(node, pod.request, pod.devices());
    }
  }
}

void Inventory::unsettle() {
  settled_ = false;
  ++revision_;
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
    own_.emplace_back();
  }
  const NodeId id = spare_ids_.back();
  spare_ids_.pop_back();
  view_.nodes[id] = {.name = name};
  ids_.emplace(name, id);
  unbound_.name_node(id, name);
  return id;
}

std::optional<NodeId> Inventory::find_node(const std::string& name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

const Inventory::Traits& Inventory::traits_of(NodeId id) const {
  static const Traits kNone;
  return own_[id].traits == nullptr ? kNone : *own_[id].traits;
}

void Inventory::set_traits(NodeId id, const Node& node) {
  if (const auto hostname = hostname_in(traits_of(id).labels)) hostnames_.erase({*hostname, id});
  if (const auto hostname = hostname_in(node.labels)) hostnames_.emplace(*hostname, id);
  auto& [traits, nodes] = *traits_.try_emplace({node.labels, node.extended, node.amd_gpus}).first;
  ++nodes;
  if (const Traits* before = std::exchange(own_[id].traits, &traits)) {
    tally(traits_, *before, std::int64_t{-1});
  }
}

void Inventory::add_held(NodeId id, const policy::HeldShare& share, bool order_has_gpus,
                         const Devices& devices) {
  view_.nodes[id].hold(share, order_has_gpus, devices);
  release_if_unused(id);
}

void Inventory::add_kept(const std::string& node, const Resources& amounts,
                         const Devices& devices) {
  tally(kept_, node, amounts);
  tally(kept_devices_, node, devices);
  unsettle();
}

void Inventory::set_forecasts(std::vector<policy::GpuForecast> forecasts) {
  if (forecasts == view_.forecasts) return;
  view_.forecasts = std::move(forecasts);
  unsettle();
}

std::vector<Card> Inventory::cards_of(const std::string& node) const {
  if (const std::optional<NodeId> id = find_node(node)) {
    const Hardware& hardware = view_.hardware[view_.nodes[*id].hardware];
    if (!hardware.cards.empty()) return cards_in(hardware);
  }
  const auto former = former_cards_.find(node);
  return former == former_cards_.end() ? std::vector<Card>{} : former->second;
}

const std::vector<NodeId>& Inventory::by_name() {
  if (!by_name_.empty()) return by_name_;
  for (NodeId id = 0; id < view_.nodes.size(); ++id) {
    if (own_[id].exclusion != Exclusion::Absent) by_name_.push_back(id);
  }
  std::ranges::sort(by_name_, {},
                    [&](NodeId id) -> std::string_view { return view_.nodes[id].name; });
  return by_name_;
}

std::vector<Node> Inventory::nodes() const {
  std::vector<Node> nodes;
  for (NodeId id = 0; id < view_.nodes.size(); ++id) {
    if (own_[id].exclusion != Exclusion::Absent) nodes.push_back(node_at(id));
  }
  return nodes;
}

std::optional<Time> Inventory::fresh_as_of(Kind kind) const {
  const Sync& sync = kinds_.at(static_cast<std::size_t>(kind));
  return sync.listed ? sync.fresh_as_of : std::nullopt;
}

Node Inventory::node_at(NodeId id) const {
  const policy::NodeView& node = view_.nodes[id];
  const Traits& traits = traits_of(id);
  Node result{node.name,
              own_[id].exclusion,
              node.allocatable,
              view_.hardware[node.hardware],
              node.passthrough_gpus,
              traits.amd_gpus,
              traits.extended,
              traits.labels};
  result.allocatable.gpus = own_[id].gpus;
  return result;
}

// Cordoning strips a node's labels, just before a drain replaces its pods.
void Inventory::remember_cards(const Node& before, const Node& after) {
  const auto has_leased_gpus = [&](const std::string& name) {
    const auto load = pods_.by_node().find(name);
    return load != pods_.by_node().end() && load->second.leased.gpus > 0;
  };
  if (!after.hardware.cards.empty() || before.hardware.cards.empty() ||
      !has_leased_gpus(after.name)) {
    return;
  }
  if (former_cards_.size() > view_.nodes.size()) {
    std::erase_if(former_cards_, [&](const auto& entry) { return !has_leased_gpus(entry.first); });
  }
  former_cards_[after.name] = cards_in(before.hardware);
}

void Inventory::load_node(NodeId id) {
  policy::NodeView& node = view_.nodes[id];
  const auto found = pods_.by_node().find(node.name);
  const PodTable::NodeLoad none;
  const PodTable::NodeLoad& load = found == pods_.by_node().end() ? none : found->second;
  node.used = load.used;
  node.leased = load.leased;
  node.leaving = load.leaving;
  node.devices.used = devices_in(load.amd_gpus, pods_.extended_on(node.name));
  // A confidential pod's card takes nothing from those that other pods can have.
  node.allocatable.gpus = own_[id].gpus + std::min(load.passthrough_gpus, node.passthrough_gpus);
  ++changes_;
  node.exclusion = own_[id].exclusion;
  if (node.eligible() && load.unreadable_pods > 0) node.exclusion = Exclusion::Unreadable;
  gpus_.recount(id, node);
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

}  // namespace bidgate::cluster
