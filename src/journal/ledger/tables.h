#pragma once

// The ledger's two tables. Every failure is a Trouble.

#include <optional>
#include <vector>

#include "bidgate/journal/ledger_entries.h"
#include "bidgate/model/objects.h"
#include "database.h"

namespace bidgate::journal {

const FileKind& ledger_kind();

struct LeaseRow {
  std::int64_t seq = 0;  // 0 until it is stored.
  LedgerLease lease;
};

class LedgerTables {
 public:
  explicit LedgerTables(Database& database) : database_(database) {}

  LedgerSummary summary();
  void put(const LedgerSummary& summary);

  // `now` is no earlier than the lease's end, if it has one.
  void put(const LeaseRow& row, Time now);
  void erase(const LeaseRow& row);
  // Says whether there were any.
  bool erase_some_that_are_over();

  std::optional<LeaseRow> latest_named(const std::string& owner, const std::string& name);
  std::vector<LeaseRow> numbered(const OrderId& id);
  // Some of those in the cluster, by owner and name. With no `up_to`, the range has no end.
  std::vector<LeaseRow> in_cluster(const Lease& after, const Lease* up_to);

  // Each is a page, which is empty only at the end.
  std::vector<LeaseRow> by_owner_after(const LeaseRow& last, Time since);
  std::vector<LeaseRow> running_after(std::int64_t seq);

  std::vector<OrderId> unsettled(std::int64_t most);

 private:
  Database& database_;
};

}  // namespace bidgate::journal
