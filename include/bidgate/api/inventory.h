#pragma once

// GET /v1/inventory: the room on each node, as the rules see it.

#include "bidgate/api/decision.h"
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

// What a bar shows. The four add up to `allocatable`, although a node's reserve can exceed its
// room.
struct Parts {
  Resources used;
  Resources held;      // For bids, and for pods that are expected.
  Resources reserved;  // For idle GPUs and for updates, as far as there is room.
  Resources open;      // The rest. Its CPU, memory and disk are `open_to_cpu_orders`.

  Parts& operator+=(const Parts& other);
};
BIDGATE_DESCRIBE(Parts, used, held, reserved, open)

// Of one node. One node's room cannot cover another's reserve, so a sum of accounts will not do.
Parts parts_of(const Account& account);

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
  // What an admin should look into, the worst first. The codes are those of `excluded`, and
  // no_pod_slots, no_allocatable, dead_gpus, unlabelled_gpus and overcommitted. Full is no trouble.
  std::vector<Reason> troubles;
};
BIDGATE_DESCRIBE(NodeAccount, name, eligible, excluded, cards, storage_classes, account,
                 closed_to_cpu_orders, architecture, unlabelled_gpus, troubles)

struct Totals {
  std::int64_t nodes = 0, eligible_nodes = 0;
  Flat<Account> account;                 // Of the eligible ones.
  Parts parts;                           // The sum of their parts, for the totals' bars.
  std::int64_t nodes_taking_leases = 0;  // The eligible ones with room for the smallest replica.
  std::int64_t troubled_nodes = 0;       // Of all nodes.

  static constexpr std::array kMayLack{"nodes", "parts", "nodes_taking_leases", "troubled_nodes"};
};
BIDGATE_DESCRIBE(Totals, nodes, eligible_nodes, account, parts, nodes_taking_leases, troubled_nodes)

struct PersistentStorage {
  policy::StorageByClass free_bytes;
  std::int64_t held_bytes = 0;
  bool stale = false;
};
BIDGATE_DESCRIBE(PersistentStorage, free_bytes, held_bytes, stale)

// A persistent class that a node advertises or the provider lists. Ephemeral disk is in each
// Account.
struct StorageClass {
  std::string name;
  std::int64_t nodes = 0;                  // The eligible ones that advertise it.
  std::optional<std::int64_t> free_bytes;  // If the provider's status is read, and lists it.
  std::optional<std::string> trouble;      // Why it cannot be leased, or its figure is old.
};
BIDGATE_DESCRIBE(StorageClass, name, nodes, free_bytes, trouble)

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
  std::vector<StorageClass> storage_classes;   // By name.
  std::optional<std::string> why_not_bidding;  // If the mode or the nodes rule out every order.

  static constexpr std::array kMayLack{"forgets_at_restart"};
};
BIDGATE_DESCRIBE(Inventory, mode, stale, persistent_storage, ips, reserves, contracts,
                 forgets_at_restart, nodes, totals, storage_classes, why_not_bidding)

Inventory inventory_of(const policy::ClusterView& view, const policy::Settings& settings,
                       bool has_journal);

// The eligible nodes and their reserves, without the open bids. Throws InputError for an amount
// that no node has.
policy::ClusterView view_of(const Inventory& inventory);

}  // namespace bidgate::api
