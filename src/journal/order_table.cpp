#include "bidgate/journal/order_table.h"

#include <algorithm>

#include "answer_row.h"
#include "reading.h"

namespace bidgate::journal {
namespace {

// A lease's namespace comes within minutes of its bid.
constexpr std::int64_t kMostRowsToALease = 20'000;
constexpr std::int64_t kEventsAtOnce = 20'000;
// Tenants choose their dseq, so any number of leases can share one.
constexpr std::size_t kMostLeasesOfDeployment = 100;

std::optional<OrderTable::Mark> mark_of(Query row) {
  if (!row.step()) return std::nullopt;
  return OrderTable::Mark{row.integer(0), row.time(1)};
}

Lease lease_in(const Query& event) {
  return Decoder::of_blob(event.bytes(0)).record<cluster::LeaseSeen>().lease;
}

// The last takes the rest, in case a tenant's words have the separator in them.
std::vector<std::string> messages_in(std::string_view why, std::size_t count) {
  std::vector<std::string> messages(count);
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t end = at + 1 < count ? why.find(kBetweenMessages) : why.size();
    messages[at] = why.substr(0, end);
    why = end < why.size() ? why.substr(end + kBetweenMessages.size()) : "";
  }
  return messages;
}

}  // namespace

Answered OrderRow::decoded() const {
  Answered answer;
  naming("the journal", [&] { read_detail(detail, answer); });
  return answer;
}

struct OrderTable::State {
  std::optional<std::uint64_t> dseq_of(std::int64_t order_seq, const std::string& name) {
    for (Query event =
             database.query("SELECT body FROM events WHERE seq > ? AND seq <= ? AND kind = 'lease' "
                            "AND instr(body, ?) ORDER BY seq",
                            order_seq, order_seq + kMostRowsToALease, Blob{name});
         event.step();) {
      const Lease lease = lease_in(event);
      if (lease.namespace_name != name) continue;
      return lease.number.known() ? std::optional(lease.number.dseq) : std::nullopt;
    }
    return std::nullopt;
  }

  void search_some(Deployment& wanted, std::int64_t last_event) {
    const std::int64_t up_to = std::min(last_event, wanted.searched_to + kEventsAtOnce);
    for (Query event =
             database.query("SELECT body FROM events WHERE seq > ? AND seq <= ? AND kind = 'lease'",
                            wanted.searched_to, up_to);
         event.step() && wanted.namespaces.size() < kMostLeasesOfDeployment;) {
      Lease lease = lease_in(event);
      if (lease.number.known() && lease.number.dseq == wanted.dseq &&
          std::ranges::count(wanted.namespaces, lease.namespace_name) == 0) {
        wanted.namespaces.push_back(std::move(lease.namespace_name));
      }
    }
    wanted.searched_to = up_to;
  }

  Database database;
};

OrderTable::OrderTable(std::string path) : path_(std::move(path)) {
  naming(path_, [&] {
    state_ = std::make_unique<State>(State{open_for_reading(path_)});
    Database& database = state_->database;
    // Rows before the first segment are waiting to be deleted.
    database.transaction("BEGIN", [&] {
      oldest_ = mark_of(
          database.query("SELECT seq, time_us FROM orders "
                         "WHERE seq >= (SELECT min(first_seq) FROM segments) ORDER BY seq"));
      if (!oldest_) return;
      newest_ = mark_of(database.query("SELECT seq, time_us FROM orders ORDER BY seq DESC"));
    });
  });
}

OrderTable::~OrderTable() = default;

bool OrderTable::has(Mark mark) const {
  return naming(path_, [&] {
    return state_->database.number("SELECT time_us = ? FROM orders WHERE seq = ?", mark.time,
                                   mark.seq) != 0;
  });
}

std::int64_t OrderTable::first_seq_from(Time since) const {
  if (!newest_) return 0;
  return naming(path_, [&] {
    return std::max(oldest_->seq, seq_before_segment(state_->database, since, newest_->seq) + 1);
  });
}

std::int64_t OrderTable::orders_lost(Time since) const {
  return naming(path_, [&] { return orders_lost_since(state_->database, since); });
}

void OrderTable::scan(std::int64_t first, std::int64_t last,
                      const std::function<bool(const OrderRow&)>& visit) const {
  naming(path_, [&] {
    Query row = state_->database.query(
        "SELECT seq, time_us, owner, bid, gpus, reasons, why, detail FROM orders "
        "WHERE seq >= ? AND seq <= ? ORDER BY seq DESC",
        first, last);
    for (bool more = true; more && row.step();) more = visit(order_row_in(row));
  });
}

std::optional<PastOrder> OrderTable::read(std::int64_t seq) const {
  return naming(path_, [&]() -> std::optional<PastOrder> {
    Query row = state_->database.query(
        "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, ended_us, "
        "why FROM orders LEFT JOIN leases ON order_seq = seq WHERE seq = ?",
        seq);
    if (!row.step()) return std::nullopt;
    Extras extras;
    PastOrder past{row.time(1), read_answer(row, extras)};
    past.messages = messages_in(row.bytes(10), past.answer.codes.size());
    past.took = extras.took;
    if (past.answer.lease) past.dseq = state_->dseq_of(seq, past.answer.lease->namespace_name);
    return past;
  });
}

std::vector<Time> OrderTable::orders_leased_as(Deployment& deployment,
                                               const std::function<void()>& stop_if_asked) const {
  return naming(path_, [&] {
    Database& database = state_->database;
    if (oldest_) deployment.searched_to = std::max(deployment.searched_to, oldest_->seq);
    for (const std::int64_t last = oldest_ ? database.number("SELECT max(seq) FROM events") : 0;
         deployment.searched_to < last; stop_if_asked()) {
      state_->search_some(deployment, last);
    }
    std::vector<Time> times;
    for (const std::string& name : deployment.namespaces) {
      Query order = database.query(
          "SELECT time_us FROM leases JOIN orders ON order_seq = seq WHERE namespace = ?", name);
      if (order.step()) times.push_back(order.time(0));
    }
    return times;
  });
}

}  // namespace bidgate::journal
