#pragma once

// `bidgate check` and `bidgate capacity`: what several providers say. Each has an error or an
// answer. One that is `room_only` runs no bidgate, and is judged by its /status.

#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"

namespace bidgate::api {

struct SuggestedChange {
  std::string message;
};
BIDGATE_DESCRIBE(SuggestedChange, message)

struct SurveyAdvice {
  std::vector<SuggestedChange> suggestions;
  std::optional<std::string> why_no_change;
  std::optional<SuggestedChange> last_resort;
};
BIDGATE_DESCRIBE(SurveyAdvice, suggestions, why_no_change, last_resort)

struct SurveyIfEnforced {
  bool bid = false;
  std::vector<Reason> reasons;
  Flat<SurveyAdvice> advice;
};
BIDGATE_DESCRIBE(SurveyIfEnforced, bid, reasons, advice)

struct SurveyAnswer {
  bool room_only = false;
  std::optional<bool> fits;  // If room only.
  std::optional<bool> bid;   // If not.
  std::optional<Flat<Quote>> quote;
  std::optional<PriceRange> price_range;
  std::vector<Reason> reasons;
  Flat<SurveyAdvice> advice;
  std::vector<std::string> notes;
  std::optional<SurveyIfEnforced> if_enforced;  // If the provider only observes its rules.

  bool yes() const { return fits == true || bid == true; }
};
BIDGATE_DESCRIBE(SurveyAnswer, room_only, fits, bid, quote, price_range, reasons, advice, notes,
                 if_enforced)

struct SurveyRow {
  std::string url;
  std::optional<std::string> error;
  std::optional<Flat<SurveyAnswer>> answer;
};
BIDGATE_DESCRIBE(SurveyRow, url, error, answer)

struct RankedChange {
  std::string message;
  std::int64_t more_bids = 0;
  std::vector<std::string> gained, lost;  // The providers that would start to bid, and stop.
  Unwritten<std::int64_t> gained_room_only;
  Unwritten<double> size;
  std::string paste;
};
BIDGATE_DESCRIBE(RankedChange, message, more_bids, gained, lost, gained_room_only, size, paste)

struct SurveyedGroup {
  std::string name, denom;
  Decimal max_price;
  std::int64_t bids = 0;
  Unwritten<std::int64_t> with_room;
  std::vector<SurveyRow> providers;
  std::vector<RankedChange> changes;
};
BIDGATE_DESCRIBE(SurveyedGroup, name, denom, max_price, bids, with_room, providers, changes)

struct CheckSurvey {
  std::vector<SurveyedGroup> groups;
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(CheckSurvey, groups, notes)

struct OfferedGpus {
  std::string model;
  std::int64_t idle = 0, max_per_replica = 0;
  std::string vendor;
};
BIDGATE_DESCRIBE(OfferedGpus, model, idle, max_per_replica, vendor)

struct OfferedReplica {
  Flat<Size> size;
  std::optional<SdlFigures> sdl;
};
BIDGATE_DESCRIBE(OfferedReplica, size, sdl)

// The largest replica of one GPU model, or with no GPUs.
struct OfferRow {
  std::optional<Flat<OfferedGpus>> gpus;
  Flat<OfferedReplica> most_cpu;
  std::optional<OfferedReplica> most_memory;  // If a replica with less CPU can have more.
  std::optional<Money> usd_per_month;
  std::optional<std::string> reason;  // Why there is none.
};
BIDGATE_DESCRIBE(OfferRow, gpus, most_cpu, most_memory, usd_per_month, reason)

struct ProviderOffers {
  std::string url;
  std::optional<std::string> error;
  std::optional<bool> room_only;
  std::optional<OfferRow> cpu_only;
  std::optional<std::vector<OfferRow>> gpus;
};
BIDGATE_DESCRIBE(ProviderOffers, url, error, room_only, cpu_only, gpus)

struct CapacitySurvey {
  std::vector<ProviderOffers> providers;
};
BIDGATE_DESCRIBE(CapacitySurvey, providers)

}  // namespace bidgate::api
