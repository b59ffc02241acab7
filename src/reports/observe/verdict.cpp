#include "verdict.h"

#include <fmt/core.h>

namespace bidgate::reports {
namespace {

// A day covers the network's daily round. A provider that seldom wins gets its answer in a week.
constexpr double kLeastHours = 24;
constexpr double kAmpleHours = 7 * 24;
constexpr std::int64_t kLeastOrders = 20;
constexpr std::int64_t kLeastLeases = 10;
constexpr std::int64_t kSmallPercent = 5;

bool is_small(const api::Money& part, const api::Money& whole) {
  return part.amount.attos() <= whole.amount.attos() / 100 * kSmallPercent;
}

bool has_enough(const api::Observed& report) {
  const double hours = report.observed_hours.value;
  return report.orders >= kLeastOrders &&
         (hours >= kAmpleHours || (hours >= kLeastHours && report.bids.won >= kLeastLeases));
}

std::string cost_words(const api::Observed& report) {
  const api::Takings& flagged = report.flagged;
  const std::string bids = counted(report.bids.orders, "bid");
  if (flagged.orders == 0) return fmt::format("Enforcing would have declined none of {}.", bids);
  const std::string declined =
      fmt::format("Enforcing would have declined {} of {}", flagged.orders, bids);
  if (flagged.won == 0) return declined + ", and none of those was won.";
  std::string words =
      fmt::format("{}. Those won {}, which paid {}${} of the ${} that all leases paid", declined,
                  counted(flagged.won, "lease"), report.estimated ? "about " : "",
                  flagged.paid_usd.str(), report.bids.paid_usd.str());
  if (flagged.running > 0)
    words += fmt::format(". Those that still run pay ${} a month", flagged.usd_per_month.str());
  return words + ".";
}

std::string harm_words(const api::Protected& harm) {
  std::string words;
  if (harm.stranding_leases > 0) {
    words += fmt::format(" They stranded up to {}, likely worth ${} and at most ${}.",
                         counted(harm.most_gpus_stranded, "GPU"), harm.likely_worth_usd.str(),
                         harm.gpu_worth_usd.str());
  }
  if (harm.unfit_leases > 0) {
    words += fmt::format(" {} did not fit.", counted(harm.unfit_leases, "lease"));
  }
  return words;
}

std::pair<std::string, std::string> verdict_of(const api::Observed& report) {
  if (!has_enough(report)) {
    return {
        "too_early",
        fmt::format("Too early to say, after {} and {} in {:.1f} hours. It takes {} orders, and "
                    "a day with {} leases or else a week.",
                    counted(report.orders, "order"), counted(report.bids.won, "lease"),
                    report.observed_hours.value, kLeastOrders, kLeastLeases)};
  }
  const api::Takings& flagged = report.flagged;
  if (is_small(flagged.paid_usd, report.bids.paid_usd) &&
      is_small(flagged.usd_per_month, report.bids.usd_per_month)) {
    return {"safe",
            flagged.won == 0
                ? "Safe to enforce: it would have lost no lease."
                : fmt::format("Safe to enforce: it would have cost at most {}% of the income.",
                              kSmallPercent)};
  }
  if (report.protects.likely_worth_usd.amount > flagged.paid_usd.amount) {
    return {"worth_it", "Worth enforcing: it would likely have protected more than it cost."};
  }
  return {"costly",
          fmt::format("Enforcing would likely have cost more than it protected. Look first at {}.",
                      report.reasons.at(0).code)};
}

}  // namespace

void judge(api::Observed& report) {
  if (report.orders == 0) {
    report.verdict = "not_observed";
    report.summary = report.mode == "observe"
                         ? "No order has come in observe mode in this period, so there is nothing "
                           "to judge yet."
                         : fmt::format(
                               "No order came in observe mode in this period. The mode is "
                               "{}: to try the rules without them, set mode: observe.",
                               report.mode);
    return;
  }
  const auto [verdict, words] = verdict_of(report);
  report.verdict = verdict;
  report.summary = words + " " + cost_words(report) + harm_words(report.protects);
}

}  // namespace bidgate::reports
