#pragma once

// GET /v1/observe and `bidgate observe`: is it safe to enforce?
//
//   since=7d   The period. The default is the whole journal.
//
// With no journal, the route answers 404 and says what to set. "Flagged" orders are those that
// observe mode bid on, and that enforcing would have declined.

#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"

namespace bidgate::api {

// Some bids, and the leases that they won.
struct Takings {
  std::int64_t orders = 0, won = 0, running = 0;
  Money paid_usd;       // So far.
  Money usd_per_month;  // Of those that still run.
};
BIDGATE_DESCRIBE(Takings, orders, won, running, paid_usd, usd_per_month)

// An order counts under each rule that it failed.
struct FlaggedBy {
  std::string code;
  Flat<Takings> takings;
};
BIDGATE_DESCRIBE(FlaggedBy, code, takings)

// A flagged order that was won.
struct FlaggedLease {
  std::string owner;
  std::optional<std::string> dseq;
  std::string asked_for;  // "2 CPU, 8Gi, 1 GPU (a100)"
  std::vector<std::string> codes;
  std::string why;
  Time started;
  std::optional<Time> ended;
  Money usd_per_month, paid_usd;
  bool estimated = true;  // The bid's price and the lease's life, and not the chain's figures.
};
BIDGATE_DESCRIBE(FlaggedLease, owner, dseq, asked_for, codes, why, started, ended, usd_per_month,
                 paid_usd, estimated)

// What the flagged leases harmed. Worth is at the provider's own prices, and always an estimate.
struct Protected {
  // Those that took what idle GPUs need, and the GPUs that could not be leased meanwhile.
  std::int64_t stranding_leases = 0, most_gpus_stranded = 0;
  Rounded gpu_hours;
  Money gpu_worth_usd;                   // Had those GPUs been leased throughout.
  std::int64_t gpus_leased_percent = 0;  // Of the other GPUs' time.
  Money likely_worth_usd;                // That share of their worth.
  // GPU orders that fitted nowhere, and would have fitted in the room of those leases.
  std::int64_t gpu_orders_blocked = 0;
  // Those that fitted nowhere when they were bid on, or whose pods then waited for a node.
  std::int64_t unfit_leases = 0;
  Money unfit_paid_usd;
  std::int64_t leases_without_node = 0;  // The second kind.
};
BIDGATE_DESCRIBE(Protected, stranding_leases, most_gpus_stranded, gpu_hours, gpu_worth_usd,
                 gpus_leased_percent, likely_worth_usd, gpu_orders_blocked, unfit_leases,
                 unfit_paid_usd, leases_without_node)

struct Observed {
  // "safe": it would have cost little or nothing. "worth_it": it would have protected more than it
  // cost. "costly": it would have cost more. "too_early": too little was observed to say.
  // "not_observed": no order of the period came in observe mode.
  std::string verdict;
  std::string summary;  // The verdict in a sentence or two, with its figures.
  std::string mode;     // The last that the journal has.
  Time from, to;
  Rounded observed_hours;
  std::int64_t orders = 0;              // Those that came in observe mode.
  std::int64_t other_modes_orders = 0;  // These are in no other figure.
  Takings bids;                         // All that observe mode made.
  Takings flagged;                      // The part that enforcing would have declined.
  std::vector<FlaggedBy> reasons;       // What paid most first.
  std::vector<FlaggedLease> leases;     // The 50 that paid most.
  std::int64_t leases_omitted = 0;
  Protected protects;
  bool estimated = true;  // Whether any amount paid is not the chain's.
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Observed, verdict, summary, mode, from, to, observed_hours, orders,
                 other_modes_orders, bids, flagged, reasons, leases, leases_omitted, protects,
                 estimated, notes)

}  // namespace bidgate::api
