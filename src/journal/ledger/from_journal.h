#pragma once

// What the journal has and the ledger lacks: on the ledger's first start, and after a time when it
// could not be written. Every failure to read the journal is a Trouble.

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "posting.h"

namespace bidgate::journal {

class JournalSource {
 public:
  // Runs its argument in a transaction of the ledger.
  using Post = std::function<void(const std::function<void(Posting&)>&)>;

  // There is nothing to take from a journal that is missing or empty.
  explicit JournalSource(const std::string& path);

  // The GPU time is that before `until`.
  void pass_on(const LedgerSummary& has, Time until, const Post& post);
  std::optional<Decimal> usd_per_month_of(const std::string& owner, cluster::HoldId hold);

 private:
  std::optional<Watched> read_samples(Database& journal, const LedgerSummary& has, Time until);
  bool pass_on_leases(Database& journal, Time since, const Post& post);
  Time last_known_time(Time ended) const;

  std::optional<Database> journal_;
  std::vector<Time> sampled_;
  std::set<Time> starts_;  // Of segments. Each start of the daemon begins one.
};

}  // namespace bidgate::journal
