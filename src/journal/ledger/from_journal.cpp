#include "from_journal.h"

#include <algorithm>
#include <filesystem>

#include "answer_row.h"
#include "bidgate/journal/ledger_scribe.h"
#include "gpu_meter.h"
#include "reading.h"

namespace bidgate::journal {
namespace {

constexpr std::size_t kRowsAtOnce = 256;
// A long read would keep the journal's writer from emptying its log.
constexpr std::int64_t kEventsAtOnce = 5000;

// The journal has no index by time, but its samples have one by number.
std::int64_t last_sample_before(Database& journal, Time time) {
  return journal.number(
      "SELECT seq FROM events WHERE kind = 'use' AND time_us < ? ORDER BY seq DESC LIMIT 1", time);
}

// Its table of leases lacks them, and without them the chain's news would count a lease twice.
void pass_on_numbers(Database& journal, Time since, const JournalSource::Post& post) {
  const std::int64_t last = journal.number("SELECT max(seq) FROM events");
  const std::int64_t first = std::max(last_sample_before(journal, since),
                                      journal.number("SELECT min(seq) FROM events") - 1);
  // They are decoded first, so that a fault of the journal is not taken for the ledger's.
  std::vector<Lease> leases;
  const auto pass_on = [&] {
    post([&](Posting& posting) {
      for (const Lease& lease : leases) posting.post_number(lease);
    });
    leases.clear();
  };
  for (std::int64_t after = first; after < last; after += kEventsAtOnce) {
    for (Query event = journal.query("SELECT kind, body FROM events WHERE seq > ? AND seq <= ? "
                                     "AND kind IN ('lease', 'leases')",
                                     after, after + kEventsAtOnce);
         event.step();) {
      Decoder in = Decoder::of_blob(event.bytes(1));
      if (in.is_format1()) continue;
      const bool one = event.bytes(0) == "lease";
      for (auto left = one ? 1 : in.take<std::size_t>(); left > 0; --left) {
        leases.push_back(one ? in.record<cluster::LeaseSeen>().lease : in.take<Lease>());
        if (leases.size() == kRowsAtOnce) pass_on();
      }
    }
    pass_on();
  }
}

}  // namespace

JournalSource::JournalSource(const std::string& path) {
  std::error_code error;
  if (std::filesystem::file_size(path, error) == 0 || error) return;
  journal_.emplace(open_journal_file(path));
}

void JournalSource::pass_on(const LedgerSummary& has, Time until, const Post& post) {
  if (!journal_) return;
  for (Query row = journal_->query("SELECT time_us FROM segments"); row.step();) {
    starts_.insert(row.time(0));
  }
  starts_.insert(until);
  std::optional<Watched> watched = read_samples(*journal_, has, until);
  if (pass_on_leases(*journal_, has.journal_until, post))
    pass_on_numbers(*journal_, has.journal_until, post);
  if (watched) post([&](Posting& posting) { posting.post(*watched); });
}

std::optional<Watched> JournalSource::read_samples(Database& journal, const LedgerSummary& has,
                                                   Time until) {
  GpuMeter meter;
  for (Query row = journal.query(
           "SELECT time_us, body FROM events WHERE kind = 'use' AND seq >= ? ORDER BY seq",
           last_sample_before(journal, has.journal_until));
       row.step();) {
    const Time time = row.time(0);
    // The clock may have been set back between two starts.
    if (!sampled_.empty() && time < sampled_.back()) continue;
    sampled_.push_back(time);
    if (time <= has.watched_until || time >= until) continue;
    meter.sample(gpus_in(Decoder::of_blob(row.bytes(1)).record<std::vector<SizeUse>>()), time);
  }
  return meter.take();
}

// Says whether any lacks its number.
bool JournalSource::pass_on_leases(Database& journal, Time since, const Post& post) {
  bool any = false;
  for (std::int64_t after = 0;;) {
    std::vector<Answered> bids;
    for (Query row = journal.query(
             "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, "
             "ended_us FROM leases CROSS JOIN orders ON seq = order_seq "
             "WHERE order_seq > ?1 AND max(started_us, coalesce(ended_us, 0)) >= ?2 "
             "ORDER BY order_seq",
             after, since);
         bids.size() < kRowsAtOnce && row.step();) {
      after = row.integer(0);
      std::optional<LeaseSpan>& span = bids.emplace_back(read_answer(row)).lease;
      if (span && span->ended) span->ended = last_known_time(*span->ended);
    }
    if (bids.empty()) return any;
    post([&](Posting& posting) {
      for (const Answered& bid : bids) any = posting.post_won(bid) || any;
    });
  }
}

// The journal ends a lease at the next start if the daemon was down.
Time JournalSource::last_known_time(Time ended) const {
  const auto next = std::ranges::lower_bound(sampled_, ended);
  if (next == sampled_.begin()) return ended;
  const Time sampled = *std::prev(next);
  const bool restarted = starts_.upper_bound(sampled) != starts_.upper_bound(ended);
  return restarted || ended - sampled > GpuMeter::kLongestGap ? sampled : ended;
}

std::optional<Decimal> JournalSource::usd_per_month_of(const std::string& owner,
                                                       cluster::HoldId hold) {
  if (!journal_) return std::nullopt;
  // Holds rise, so the search stops at an older one.
  Query row = journal_->query(
      "SELECT seq, time_us, owner, bid, reasons, hold, detail, NULL FROM orders "
      "WHERE hold BETWEEN 1 AND ? ORDER BY seq DESC LIMIT 1",
      static_cast<std::int64_t>(hold));
  if (!row.step()) return std::nullopt;
  const Answered bid = read_answer(row);
  if (bid.hold != hold || bid.order.owner != owner || !bid.price) return std::nullopt;
  return bid.price->usd_per_month;
}

}  // namespace bidgate::journal
