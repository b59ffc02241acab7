#include "tables.h"

#include "codec.h"
#include "ledger_descriptions.h"

namespace bidgate::journal {
namespace {

constexpr std::int64_t kLeasesInAPage = 256;

std::string blob_of(const auto& value) {
  std::string encoded;
  Encoder{encoded}(value);
  return as_blob(encoded);
}

// From seq, owner, namespace and body.
LeaseRow row_in(const Query& query) {
  LeaseRow row{query.integer(0), Decoder::of_blob(query.bytes(3)).take<LedgerLease>()};
  row.lease.id.owner = query.bytes(1);
  row.lease.namespace_name = query.bytes(2);
  return row;
}

std::vector<LeaseRow> rows_in(Query&& query) {
  std::vector<LeaseRow> rows;
  while (query.step()) rows.push_back(row_in(query));
  return rows;
}

std::int64_t signed_dseq(const OrderId& id) {
  return static_cast<std::int64_t>(id.number.dseq);
}

std::int64_t flag(bool value) {
  return value ? 1 : 0;
}

}  // namespace

const FileKind& ledger_kind() {
  static const FileKind kKind{.name = "ledger",
                              .application_id = 0x6269646c,  // "bidl"
                              .format = 1,
                              .schema = R"(
CREATE TABLE summary (body BLOB NOT NULL);
CREATE TABLE leases (
  seq INTEGER PRIMARY KEY, owner TEXT NOT NULL, dseq INTEGER NOT NULL, namespace TEXT NOT NULL,
  in_cluster INTEGER NOT NULL, unsettled INTEGER NOT NULL, over_us INTEGER NOT NULL,
  body BLOB NOT NULL);
CREATE INDEX leases_by_dseq ON leases (owner, dseq);
CREATE INDEX leases_by_name ON leases (owner, namespace);
CREATE INDEX leases_in_cluster ON leases (owner, namespace) WHERE in_cluster;
CREATE INDEX leases_by_end ON leases (over_us);
CREATE INDEX unsettled_leases ON leases (in_cluster, seq DESC) WHERE unsettled;
)"};
  return kKind;
}

LedgerSummary LedgerTables::summary() {
  Query row = database_.query("SELECT body FROM summary");
  return row.step() ? Decoder::of_blob(row.bytes(0)).take<LedgerSummary>() : LedgerSummary{};
}

void LedgerTables::put(const LedgerSummary& summary) {
  database_.change("REPLACE INTO summary (rowid, body) VALUES (1, ?)", Blob{blob_of(summary)});
}

void LedgerTables::put(const LeaseRow& row, Time now) {
  const LedgerLease& lease = row.lease;
  // These two have columns, and would be half of the body.
  LedgerLease rest = lease;
  rest.id.owner.clear();
  rest.namespace_name.clear();
  const bool unsettled = lease.id.number.known() && !(lease.chain && lease.chain->paid);
  const Time over = lease.in_cluster() || lease.open_on_chain()
                        ? Time{}
                        : std::max(now, lease.ended.value_or(now));
  database_.change("REPLACE INTO leases VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)", row.seq,
                   lease.id.owner, signed_dseq(lease.id), lease.namespace_name,
                   flag(lease.in_cluster()), flag(unsettled), over, Blob{blob_of(rest)});
}

void LedgerTables::erase(const LeaseRow& row) {
  database_.change("DELETE FROM leases WHERE seq = ?", row.seq);
}

bool LedgerTables::erase_some_that_are_over() {
  return database_.change(
             "DELETE FROM leases WHERE seq IN "
             "(SELECT seq FROM leases WHERE over_us > 0 ORDER BY over_us LIMIT ?)",
             kLeasesInAPage) > 0;
}

std::optional<LeaseRow> LedgerTables::latest_named(const std::string& owner,
                                                   const std::string& name) {
  Query row = database_.query(
      "SELECT seq, owner, namespace, body FROM leases WHERE owner = ? AND namespace = ? "
      "ORDER BY seq DESC LIMIT 1",
      owner, name);
  return row.step() ? std::optional(row_in(row)) : std::nullopt;
}

std::vector<LeaseRow> LedgerTables::numbered(const OrderId& id) {
  std::vector<LeaseRow> rows = rows_in(
      database_.query("SELECT seq, owner, namespace, body FROM leases WHERE owner = ? AND dseq = ? "
                      "ORDER BY seq DESC",
                      id.owner, signed_dseq(id)));
  std::erase_if(rows, [&](const LeaseRow& row) { return row.lease.id != id; });
  return rows;
}

std::vector<LeaseRow> LedgerTables::in_cluster(const Lease& after, const Lease* up_to) {
  // No UTF-8 has this byte.
  const Lease end = up_to != nullptr ? *up_to : Lease{.owner = "\xff"};
  return rows_in(database_.query(
      "SELECT seq, owner, namespace, body FROM leases WHERE (owner, namespace) > (?, ?) "
      "AND (owner, namespace) <= (?, ?) AND in_cluster ORDER BY owner, namespace LIMIT ?",
      after.owner, after.namespace_name, end.owner, end.namespace_name, kLeasesInAPage));
}

std::vector<LeaseRow> LedgerTables::by_owner_after(const LeaseRow& last, Time since) {
  return rows_in(database_.query(
      "SELECT seq, owner, namespace, body FROM leases WHERE (owner, dseq, seq) > (?, ?, ?) "
      "AND (over_us = 0 OR over_us >= ?) ORDER BY owner, dseq, seq LIMIT ?",
      last.lease.id.owner, signed_dseq(last.lease.id), last.seq, since, kLeasesInAPage));
}

std::vector<LeaseRow> LedgerTables::running_after(std::int64_t seq) {
  return rows_in(
      database_.query("SELECT seq, owner, namespace, body FROM leases "
                      "WHERE over_us = 0 AND seq > ? ORDER BY seq LIMIT ?",
                      seq, kLeasesInAPage));
}

std::vector<OrderId> LedgerTables::unsettled(std::int64_t most) {
  std::vector<OrderId> ids;
  for (Query row = database_.query("SELECT seq, owner, namespace, body FROM leases WHERE unsettled "
                                   "ORDER BY in_cluster, seq DESC LIMIT ?",
                                   most);
       row.step();) {
    ids.push_back(row_in(row).lease.id);
  }
  return ids;
}

}  // namespace bidgate::journal
