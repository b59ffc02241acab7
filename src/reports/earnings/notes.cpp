#include "notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::reports {
namespace {

// A start, or a restart, leaves some seconds unobserved.
constexpr double kUnobservedHoursToNote = 0.1;

std::string to_the_minute(Time time) {
  return text::format_time(time).substr(0, 16).replace(10, 1, " ") + " UTC";
}

void note_chain_gap(const journal::LedgerSummary& summary, const EarningsQuestion& question,
                    std::vector<std::string>& notes) {
  if (!question.chain_is_followed) return;
  const auto known = summary.blocks.find(summary.network);
  if (known == summary.blocks.end() || known->second.empty()) {
    notes.emplace_back("The chain has not been read yet.");
  } else if (const Time read = known->second.back().time; end_of(question) - read > kChainLag) {
    notes.push_back(fmt::format(
        "The chain has been read only up to {}. After that, leases in the cluster go on as "
        "estimates, and others are left out.",
        to_the_minute(read)));
  }
}

void note_cluster_gaps(const journal::LedgerSummary& summary, const EarningsQuestion& question,
                       std::vector<std::string>& notes) {
  if (!summary.first_seen) {
    notes.emplace_back("The cluster has not been seen yet.");
    return;
  }
  const Time from = journal::start_of_month(question.first_month);
  const Time to = end_of(question);
  if (*summary.first_seen > from) {
    notes.push_back(fmt::format(
        "Records begin at {}. Before that there is no GPU time, and only the income of leases that "
        "still ran then.",
        to_the_minute(*summary.first_seen)));
  }
  if (to - summary.watched_until > std::chrono::minutes(1)) {
    notes.push_back(fmt::format("The cluster was last seen at {}: estimates end there.",
                                to_the_minute(summary.watched_until)));
  }
  Duration unobserved = std::min(to, summary.watched_until) - std::max(from, *summary.first_seen);
  for (const auto& [month, gpus] : summary.gpus) {
    if (month >= question.first_month && month <= question.last_month) unobserved -= gpus.observed;
  }
  if (in_hours(unobserved).value < kUnobservedHoursToNote) return;
  notes.push_back(fmt::format(
      "For {:.1f} hours bidgate was down or could not see the cluster. GPU time leaves them out. "
      "Unless the chain has shown them, so does the income of leases that ended meanwhile.",
      in_hours(unobserved).value));
}

}  // namespace

std::vector<std::string> warnings_of(const journal::Ledger& ledger,
                                     const journal::LedgerSummary& summary,
                                     const EarningsQuestion& question) {
  std::vector<std::string> warnings;
  if (question.standby) {
    warnings.emplace_back("A standby answered, and it lacks the main copy's records.");
  }
  if (ledger.in_memory()) {
    warnings.emplace_back("Records are in memory, and a restart loses them: set journal.path.");
  }
  if (summary.incomplete) {
    warnings.emplace_back("Some leases are left out, since the memory for records is full.");
  }
  if (const std::string problem = ledger.problem(); !problem.empty()) {
    warnings.push_back("The latest figures are missing: " + problem + ".");
  }
  note_chain_gap(summary, question, warnings);
  note_cluster_gaps(summary, question, warnings);
  return warnings;
}

void note_unpriced(std::int64_t leases, std::vector<std::string>& notes) {
  if (leases == 0) return;
  notes.push_back(fmt::format("Left out, with no pods and no price in USD to go by: {}.",
                              counted(leases, "lease")));
}

void note_estimates(const Sum& total, const EarningsQuestion& question, const Accrual& accrual,
                    std::vector<std::string>& notes) {
  const auto note = [&](Basis basis, std::string_view how) {
    Sum part;
    part.cents.front() = total.cents.at(static_cast<std::size_t>(basis));
    if (part.all_cents() == 0) return;
    notes.push_back(fmt::format("${} is an estimate: {}.", part.earned().usd.str(), how));
  };
  note(Basis::Bid, "the price that was bid, for as long as the lease was in the cluster");
  note(Basis::Rates,
       "the configured rates, for leases whose bid bidgate did not make or did not see");
  note(Basis::ChainInAkt, "the chain paid it in AKT, valued as when each lease was first read");
  if (!question.chain_is_followed) {
    notes.emplace_back(
        "The chain is not followed, so new figures are estimates. For what was really paid, set "
        "chain.rpc_url and chain.provider.");
  }
  if (accrual.rough_starts().empty()) return;
  std::vector<std::string> months;
  for (const journal::Month month : accrual.rough_starts()) months.push_back(name_of_month(month));
  notes.push_back(fmt::format(
      "No block's time is known near the start of {}, so which month got a payment is an estimate.",
      fmt::join(months, ", ")));
}

}  // namespace bidgate::reports
