#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bidgate/cluster/hold.h"
#include "bidgate/journal/ledger_entries.h"
#include "bidgate/model/running_lease.h"
#include "bidgate/policy/settings.h"

namespace bidgate::journal {

// Where the ledger of that journal's daemon is.
std::string ledger_path(const std::string& journal_path);

// A lease as the cluster shows it. Its pods may be left out.
struct LeaseSighting {
  struct Match {
    cluster::HoldId hold = 0;              // 0 if it was found to be no bid of ours.
    std::optional<Decimal> usd_per_month;  // Nothing if the bid was made before this start.
  };

  RunningLease running;
  std::optional<Time> ended;
  std::optional<Match> match;
};

// The leases that come after `after` by owner and name, with none left out, at one moment.
struct LeaseRange {
  Lease after;
  std::vector<RunningLease> leases;
  bool last = false;  // If not, the range ends with the last of them.
};

// Follows the notes of every lease that came or went up to `until`.
struct Watched {
  Time from, until;
  GpuMonths gpus;
};

using LedgerNote = std::variant<LeaseSighting, LeaseRange, Watched, OwnLeaseNews>;

// Every lease that the provider has had, and how its GPUs were used. It has a file of its own, from
// which nothing is dropped. Any thread may call it.
class Ledger {
 public:
  // Its first use opens the file, or makes it. With no journal, it is in memory and bounded.
  // `stop_if_asked` is called now and then during long work, and may throw.
  Ledger(
      const std::string& journal_path, std::shared_ptr<const policy::Settings> settings, Time now,
      std::function<void()> stop_if_asked = [] {});
  ~Ledger();

  // These never wait for the disk. A note is dropped if too much is waiting.
  void add(LedgerNote note);
  void set_time(Time now);
  void configure(std::shared_ptr<const policy::Settings> settings);
  bool has_notes() const;
  // Says once that notes were dropped or the file is new, so that it needs all the leases again.
  bool take_gap();
  // Why the last write failed, or empty.
  std::string problem() const;
  bool in_memory() const;

  // The rest may wait for the disk, and throws an InputError that names no path.

  // Writes the notes, or else keeps them. First it takes what only the journal has.
  void write();
  // A lease that only the chain has shown gets its GPU models from its order, which is read later.
  using FindStory = std::function<std::optional<OrderStory>(const OrderId&)>;
  void add_orders(const FindStory& find);
  LedgerSummary summary() const;
  // By owner, from `first_owner` on, until `visit` returns false.
  // Leases that were over before `since` may be left out. Memory does not grow with their number.
  void leases(Time since, const std::string& first_owner,
              const std::function<bool(const LedgerLease&)>& visit) const;
  // The leases that only the chain shows are left out unless it is followed.
  void prices(bool chain_is_followed, const std::function<void(const LeasePrice&)>& visit) const;
  // The leases whose final payment is not known: first the newest that are not in the cluster.
  static constexpr std::int64_t kMostUnsettled = 10'000;
  std::vector<OrderId> unsettled() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::journal
