#include "bidgate/api/inventory.h"

#include <algorithm>
#include <map>

#include "bidgate/api/troubles.h"
#include "bidgate/model/draft.h"
#include "bidgate/model/input_error.h"
#include "bidgate/policy/contracts.h"
#include "bidgate/policy/gpu_pool.h"
#include "bidgate/text/strings.h"

namespace bidgate::api {
namespace {

using policy::NodeView;

std::vector<ModelReserve> reserves_of(const policy::ClusterView& view, const policy::Rooms& rooms) {
  std::map<std::string_view, std::pair<ModelReserve, const NodeView*>> by_model;
  for (const NodeView& node : view.nodes) {
    if (!node.eligible() || node.installed_gpus == 0) continue;
    const policy::Room room = rooms.of(node);
    auto& [reserve, keeps_most] = by_model[policy::model_of(view.hardware[node.hardware])];
    reserve.idle_gpus += room.idle_gpus;
    if (keeps_most != nullptr && room.per_gpu != reserve.per_gpu) reserve.some_keep_less = true;
    if (keeps_most != nullptr && room.per_gpu <= reserve.per_gpu) continue;
    reserve.per_gpu = room.per_gpu;
    keeps_most = &node;
  }
  std::vector<ModelReserve> reserves;
  for (const auto& [model, found] : by_model) {
    ModelReserve& reserve = reserves.emplace_back(found.first);
    reserve.model = model;
    reserve.why = rooms.why(*found.second);
  }
  return reserves;
}

std::vector<ContractUse> contracts_of(const policy::ClusterView& view,
                                      const policy::Settings& settings) {
  const std::vector<policy::Commitment> all = policy::commitments(view, settings.owners.contracts);
  std::vector<ContractUse> contracts;
  contracts.reserve(all.size());
  for (const auto& [owner, model, gpus, running, held] : all) {
    contracts.push_back({std::string(owner), std::string(model), gpus, running,
                         std::clamp<std::int64_t>(gpus - running, 0, held)});
  }
  for (const policy::KeptRoom& room : policy::kept_room(all, "", view, settings.reserve)) {
    contracts[room.commitment].kept += room.amounts.gpus;
  }
  return contracts;
}

// The smallest replica there is would fit, and the reserve keeps it out.
bool closed_to_cpu_orders(const policy::Room& room) {
  const Resources smallest{kChainMin.cpu_millis, kChainMin.memory_bytes};
  return smallest.fits_in(room.available) && !policy::keeps_gpu_reserve(room, smallest);
}

NodeAccount node_account(const NodeView& node, const Hardware& hardware,
                         const policy::Rooms& rooms) {
  NodeAccount row{.name = node.name,
                  .eligible = node.eligible(),
                  .storage_classes = hardware.storage_classes,
                  .account = account_of(node, rooms),
                  .closed_to_cpu_orders = node.eligible() && closed_to_cpu_orders(rooms.of(node))};
  if (!node.eligible()) row.excluded = name_of(node.exclusion);
  if (!hardware.architecture.empty()) row.architecture = hardware.architecture;
  const std::int64_t unlabelled = node.eligible() ? policy::unlabelled_gpus(node, hardware) : 0;
  if (unlabelled > 0) row.unlabelled_gpus = unlabelled;
  row.troubles = troubles_of(node, hardware);
  for (const auto& [card, count] : hardware.cards) {
    row.cards.push_back({card.vendor, card.model, card.ram, card.interface, count});
  }
  return row;
}

std::vector<StorageClass> storage_classes_of(const policy::ClusterView& view) {
  std::map<std::string_view, StorageClass> by_name;
  for (const NodeView& node : view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    for (const std::string& name : view.hardware[node.hardware].storage_classes) {
      by_name[name].nodes += node.eligible() ? 1 : 0;
    }
  }
  const auto& listed = view.sources.storage_bytes;
  if (listed.value) {
    for (const auto& [name, bytes] : *listed.value) by_name[name].free_bytes = bytes;
  }
  std::vector<StorageClass> classes;
  for (auto& [name, row] : by_name) {
    row.name = name;
    if (!Volume{row.name}.persistent()) continue;
    if (row.nodes == 0) {
      row.trouble = "no eligible node is labelled for it";
    } else if (listed.stale) {
      row.trouble = "the provider's status is missing or out of date";
    } else if (listed.value && !row.free_bytes) {
      row.trouble = "the provider does not list it: its StorageClass may lack akash.network=true";
    }
    classes.push_back(std::move(row));
  }
  return classes;
}

std::optional<std::string> why_not_bidding(const policy::ClusterView& view,
                                           const policy::Settings& settings) {
  if (settings.mode == policy::Mode::Paused) return "paused: every order is declined";
  if (!view.doubt.empty()) {
    // Observe mode bids without a view.
    return settings.mode == policy::Mode::Observe ? std::nullopt : std::optional(view.doubt);
  }
  const std::optional<Standstill> standstill = standstill_of(view, settings);
  return standstill ? std::optional(standstill->why) : std::nullopt;
}

[[noreturn]] void refuse_as_too_large(const std::string& kind, const std::string& name) {
  throw InputError(kind + " " + text::in_quotes(name) + " has an amount that is too large");
}

// The rules' arithmetic relies on it.
Resources bounded(const Resources& amounts, const std::string& kind, const std::string& name) {
  if (!amounts.fits_in(Resources{1, 1, 1, 1, 1} * kMaxAmount)) refuse_as_too_large(kind, name);
  return amounts;
}

}  // namespace

Account& Account::operator+=(const Account& other) {
  for (Resources Account::* part :
       {&Account::allocatable, &Account::used, &Account::pending, &Account::held,
        &Account::reserved, &Account::headroom, &Account::free, &Account::open_to_cpu_orders}) {
    this->*part += other.*part;
  }
  leased.value += other.leased.value;
  idle_gpus += other.idle_gpus;
  stranded_gpus.value += other.stranded_gpus.value;
  return *this;
}

Parts& Parts::operator+=(const Parts& other) {
  for (Resources Parts::* part : {&Parts::used, &Parts::held, &Parts::reserved, &Parts::open}) {
    this->*part += other.*part;
  }
  return *this;
}

Parts parts_of(const Account& account) {
  Resources left = account.allocatable;
  const auto take = [&](const Resources& wanted) {
    const Resources taken = wanted.at_most(left);
    left -= taken;
    return taken;
  };
  return {take(account.used), take(account.pending) + take(account.held),
          take(account.reserved) + take(account.headroom), left};
}

Account account_of(const NodeView& node, const policy::Rooms& rooms) {
  Account account{node.allocatable, node.used, node.pending, node.held};
  account.free = node.free();
  account.leased.value = node.leased;
  if (!node.eligible()) return account;
  const policy::Room room = rooms.of(node);
  account.reserved = room.reserved();
  account.headroom = room.headroom;
  account.open_to_cpu_orders = room.open_to_cpu_orders();
  account.open_to_cpu_orders.gpus = 0;
  account.idle_gpus = room.idle_gpus;
  account.stranded_gpus.value = rooms.stranded_on(node).approximate();
  return account;
}

Inventory inventory_of(const policy::ClusterView& view, const policy::Settings& settings,
                       bool has_journal) {
  const policy::Rooms rooms(view, settings.reserve);
  Inventory inventory{.mode = std::string(name_of(settings.mode)),
                      .contracts = contracts_of(view, settings),
                      .forgets_at_restart = settings.reserve.per_idle_gpu.adaptive && !has_journal};
  if (!view.doubt.empty()) inventory.stale = view.doubt;
  if (const auto& storage = view.sources.storage_bytes; storage.value) {
    inventory.persistent_storage = {*storage.value, view.held.storage_bytes, storage.stale};
  }
  if (const auto& ips = view.sources.ips; ips.value) {
    inventory.ips = {*ips.value, view.held.ips, ips.stale};
  }
  if (settings.reserve.per_idle_gpu.on()) inventory.reserves = reserves_of(view, rooms);

  std::vector<const NodeView*> nodes;
  for (const NodeView& node : view.nodes) {
    if (node.exclusion != Exclusion::Absent) nodes.push_back(&node);
  }
  std::ranges::sort(nodes, {}, &NodeView::name);
  inventory.nodes.reserve(nodes.size());
  for (const NodeView* node : nodes) {
    const Hardware& hardware = view.hardware[node->hardware];
    const NodeAccount& row = inventory.nodes.emplace_back(node_account(*node, hardware, rooms));
    Totals& totals = inventory.totals;
    ++totals.nodes;
    if (!row.troubles.empty()) ++totals.troubled_nodes;
    if (!node->eligible()) continue;
    ++totals.eligible_nodes;
    totals.account += row.account;
    totals.parts += parts_of(row.account);
  }
  inventory.totals.nodes_taking_leases = nodes_taking_leases(view, settings);
  inventory.storage_classes = storage_classes_of(view);
  inventory.why_not_bidding = why_not_bidding(view, settings);
  return inventory;
}

policy::ClusterView view_of(const Inventory& inventory) {
  policy::ClusterView view;
  for (const ModelReserve& reserve : inventory.reserves) {
    const Resources each = bounded(reserve.per_gpu, "the reserve for", reserve.model);
    view.forecasts.push_back({.model = reserve.model, .ample = each, .worth_keeping = each});
  }
  for (const NodeAccount& row : inventory.nodes) {
    if (!row.eligible) continue;
    Node node{row.name, Exclusion::None, bounded(row.account.allocatable, "node", row.name)};
    node.hardware.storage_classes = row.storage_classes;
    node.hardware.architecture = row.architecture.value_or("");
    for (const auto& [vendor, model, ram, interface, count] : row.cards) {
      if (count > kMaxReplicas) refuse_as_too_large("node", row.name);
      node.hardware.cards.push_back({{vendor, model, ram, interface}, count});
    }
    view.nodes.push_back({.used = bounded(row.account.used, "node", row.name),
                          .pending = bounded(row.account.pending, "node", row.name)});
    policy::describe_node(view, static_cast<policy::NodeId>(view.nodes.size() - 1), node);
  }
  return view;
}

}  // namespace bidgate::api
