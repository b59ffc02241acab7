#pragma once

#include <functional>

#include "bidgate/journal/ledger.h"
#include "bidgate/journal/record.h"
#include "tables.h"

namespace bidgate::journal {

// What notes do to the ledger, within one transaction. Any of them but a Watched may come twice.
class Posting {
 public:
  struct Setup {
    const policy::Settings& settings;
    Time now;
    std::optional<std::int64_t> max_bytes;
    bool journal_is_read = false;
    // The USD a month of an owner's bid from before this start.
    std::function<std::optional<Decimal>(const std::string& owner, cluster::HoldId)> earlier_bid;
  };

  Posting(Database& database, Setup setup)
      : database_(database), setup_(std::move(setup)), summary_(tables_.summary()) {}

  void post(const LeaseSighting& sighting);
  void post(const LeaseRange& range);
  void post(const Watched& watched);
  void post(const OwnLeaseNews& news);
  // These two are from the journal, and only fill in what the ledger lacks. The first says
  // whether the lease's number is among that.
  bool post_won(const Answered& bid);
  void post_number(const Lease& lease);
  void post_story(const OrderStory& story);

  // The leases that the chain has told of here, and whose shape is not known.
  const std::vector<OrderId>& shapeless() const { return shapeless_; }
  void finish() { tables_.put(summary_); }

 private:
  // Changes the lease's row, which is made if there is none, and stores it if that changed it.
  void change(const Lease& lease, const std::function<void(LedgerLease&)>& edit);
  void set_number(LeaseRow& row, const OrderNumber& number);
  void end_unseen(LeaseRow row);
  void post_lease(const OwnLease& own, const OwnLeaseNews& news);
  void store(const LeaseRow& row);
  bool make_room(const LedgerLease& lease);

  Database& database_;
  LedgerTables tables_{database_};
  Setup setup_;
  LedgerSummary summary_;
  std::vector<OrderId> shapeless_;
};

}  // namespace bidgate::journal
