#pragma once

// GET /v1/inventory: the room on each node, as the rules see it.

#include "bidgate/api/json.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::api {

// The room of one node, or the sum of many.
struct Account {
  Resources allocatable, used, pending, held, reserved, headroom, free, open_to_cpu_orders;
  Unwritten<Resources> leased;
  std::int64_t idle_gpus = 0;
  Rounded stranded_gpus;

  static constexpr std::array kMayLack{"free", "open_to_cpu_orders"};
  Account& operator+=(const Account& other);
};
BIDGATE_DESCRIBE(Account, allocatable, used, pending, held, reserved, headroom, free,
                 open_to_cpu_orders, leased, idle_gpus, stranded_gpus)

// The rules keep nothing on a node that is not eligible, and leave nothing open.
Account account_of(const policy::NodeView& node, const policy::Rooms& rooms);

struct Cards {
  std::string vendor, model, ram, interface;
  std::int64_t count = 0;
};
BIDGATE_DESCRIBE(Cards, vendor, model, ram, interface, count)

struct NodeAccount {
  std::string name;
  bool eligible = false;
  std::optional<std::string> excluded;
  std::vector<Cards> cards;
  std::vector<std::string> storage_classes;
  Flat<Account> account;
  bool closed_to_cpu_orders = false;
  std::optional<std::string> architecture;
  std::optional<std::int64_t> unlabelled_gpus;  // Allocatable, but the provider offers none.
};
BIDGATE_DESCRIBE(NodeAccount, name, eligible, excluded, cards, storage_classes, account,
                 closed_to_cpu_orders, architecture, unlabelled_gpus)

struct Totals {
  std::int64_t nodes = 0, eligible_nodes = 0;
  Flat<Account> account;  // Of the eligible ones.

  static constexpr std::array kMayLack{"nodes"};
};
BIDGATE_DESCRIBE(Totals, nodes, eligible_nodes, account)

struct PersistentStorage {
  policy::StorageByClass free_bytes;
  std::int64_t held_bytes = 0;
  bool stale = false;
};
BIDGATE_DESCRIBE(PersistentStorage, free_bytes, held_bytes, stale)

struct Ips {
  std::int64_t free = 0, held = 0;
  bool stale = false;
};
BIDGATE_DESCRIBE(Ips, free, held, stale)

// Nodes of one model may differ in size, so the one that keeps most stands for them all.
struct ModelReserve {
  std::string model;
  std::int64_t idle_gpus = 0;
  Resources per_gpu;
  bool some_keep_less = false;
  std::string why;

  static constexpr std::array kMayLack{"idle_gpus"};
};
BIDGATE_DESCRIBE(ModelReserve, model, idle_gpus, per_gpu, some_keep_less, why)

struct ContractUse {
  std::string owner, model;
  std::int64_t gpus = 0, running = 0, kept = 0;
};
BIDGATE_DESCRIBE(ContractUse, owner, model, gpus, running, kept)

struct Inventory {
  std::string mode;
  std::optional<std::string> stale;  // Why the figures cannot be trusted.
  std::optional<PersistentStorage> persistent_storage;
  std::optional<Ips> ips;
  std::vector<ModelReserve> reserves;
  std::vector<ContractUse> contracts;
  bool forgets_at_restart = false;
  std::vector<NodeAccount> nodes;  // By name.
  Totals totals;

  static constexpr std::array kMayLack{"forgets_at_restart"};
};
BIDGATE_DESCRIBE(Inventory, mode, stale, persistent_storage, ips, reserves, contracts,
                 forgets_at_restart, nodes, totals)

Inventory inventory_of(const policy::ClusterView& view, const policy::Settings& settings,
                       bool has_journal);

// The eligible nodes and their reserves, without the open bids. Throws InputError for an amount
// that no node has.
policy::ClusterView view_of(const Inventory& inventory);

}  // namespace bidgate::api
