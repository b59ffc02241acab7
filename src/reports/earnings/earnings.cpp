#include "bidgate/reports/earnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "bidgate/text/timestamp.h"
#include "owner_sums.h"

namespace bidgate::reports {
namespace {

// A start, or a restart, leaves some seconds unobserved.
constexpr double kUnobservedHoursToNote = 0.1;

// The owners that earned most, and the rest together.
class TopOwners {
 public:
  explicit TopOwners(std::int64_t most) : most_(most) {}

  void add(const std::string& owner, const Sum& sum) {
    ++count_;
    listed_.emplace(std::pair(-sum.all_cents(), owner), sum);
    if (std::ssize(listed_) > most_) rest_ += listed_.extract(std::prev(listed_.end())).mapped();
  }

  void fill_in(api::Earnings& report) const {
    report.owner_count = count_;
    for (const auto& [key, sum] : listed_) report.owners.push_back({key.second, sum.earned()});
    if (count_ > most_) report.other_owners = rest_.earned();
  }

 private:
  std::int64_t most_;
  std::int64_t count_ = 0;
  std::map<std::pair<Int128, std::string>, Sum> listed_;
  Sum rest_;
};

std::optional<api::GpuTime> time_of_all(const journal::GpusByModel& gpus) {
  if (gpus.empty()) return std::nullopt;
  journal::GpuUse all;
  for (const auto& [model, use] : gpus) all += use;
  return gpu_time_of(all);
}

// A model that earned nothing is there too, for its idle time.
std::vector<api::ModelEarnings> models_of(std::map<std::string, Sum> sums,
                                          const journal::GpusByModel& gpus) {
  journal::GpusByModel named;
  for (const auto& [model, use] : gpus) {
    named[model_name(model)] += use;
    sums.try_emplace(model_name(model));
  }
  std::vector<api::ModelEarnings> models;
  for (const auto& [name, sum] : sums) {
    api::ModelEarnings& model = models.emplace_back(api::ModelEarnings{name, sum.earned()});
    if (named.contains(name)) model.gpu_time = gpu_time_of(named.at(name));
  }
  std::ranges::stable_sort(models, std::greater(),
                           [](const api::ModelEarnings& model) { return model.earned.usd.amount; });
  return models;
}

api::Rounded in_hours(Duration time) {
  return {std::chrono::duration<double, std::ratio<3600>>(std::max(time, Duration{})).count()};
}

api::MonthEarnings month_row(journal::Month month, const Sums& sums, const journal::GpuMonth& gpus,
                             Time now) {
  std::map<std::string, Sum> by_model;
  for (auto cell = sums.cells.lower_bound({month, ""});
       cell != sums.cells.end() && cell->first.first == month; ++cell) {
    by_model[cell->first.second] = cell->second;
  }
  const Duration length =
      std::min(now, journal::start_of_month(month + 1)) - journal::start_of_month(month);
  return {.month = name_of_month(month),
          .earned = (sums.months.contains(month) ? sums.months.at(month) : Sum{}).earned(),
          .gpu_time = time_of_all(gpus.models),
          .hours = in_hours(length),
          .unobserved_hours = in_hours(length - gpus.observed),
          .models = models_of(std::move(by_model), gpus.models)};
}

std::string to_the_minute(Time time) {
  return text::format_time(time).substr(0, 16).replace(10, 1, " ") + " UTC";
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
  if (accrual.unpriced_leases() > 0) {
    notes.push_back(fmt::format("Left out, with no pods and no price in USD to go by: {}.",
                                counted(accrual.unpriced_leases(), "lease")));
  }
  if (accrual.rough_starts().empty()) return;
  std::vector<std::string> months;
  for (const journal::Month month : accrual.rough_starts()) months.push_back(name_of_month(month));
  notes.push_back(fmt::format(
      "No block's time is known near the start of {}, so which month got a payment is an estimate.",
      fmt::join(months, ", ")));
}

void note_gaps(const journal::LedgerSummary& summary, const EarningsQuestion& question,
               api::Earnings& report) {
  if (!summary.first_seen) {
    report.notes.emplace_back("The cluster has not been seen yet.");
    return;
  }
  if (*summary.first_seen > report.from) {
    report.notes.push_back(fmt::format(
        "Records begin at {}. Before that there is no GPU time, and only the income of leases that "
        "still ran then.",
        to_the_minute(*summary.first_seen)));
  }
  if (report.to - summary.watched_until > std::chrono::minutes(1)) {
    report.notes.push_back(fmt::format("The cluster was last seen at {}: estimates end there.",
                                       to_the_minute(summary.watched_until)));
  }
  Duration unobserved =
      std::min(report.to, summary.watched_until) - std::max(report.from, *summary.first_seen);
  for (const auto& [month, gpus] : summary.gpus) {
    if (month >= question.first_month && month <= question.last_month) unobserved -= gpus.observed;
  }
  if (in_hours(unobserved).value < kUnobservedHoursToNote) return;
  report.notes.push_back(fmt::format(
      "For {:.1f} hours bidgate was down or could not see the cluster. GPU time leaves them out. "
      "Unless the chain has shown them, so does the income of leases that ended meanwhile.",
      in_hours(unobserved).value));
}

}  // namespace

api::Earnings report_earnings(const journal::Ledger& ledger, const EarningsQuestion& question) {
  const journal::LedgerSummary summary = ledger.summary();
  Accrual accrual(summary, question);
  Sums sums;
  TopOwners owners(question.owners_listed);
  for_each_owner(ledger, question, accrual, "", [&](const std::string& owner, const Sums& own) {
    sums += own;
    owners.add(owner, own.total);
    return true;
  });

  api::Earnings report{
      .from = journal::start_of_month(question.first_month),
      .to = std::min(question.now, journal::start_of_month(question.last_month + 1)),
      .total = sums.total.earned()};
  journal::GpusByModel all_gpus;
  for (journal::Month month = question.first_month; month <= question.last_month; ++month) {
    const bool watched = summary.gpus.contains(month);
    if (report.months.empty() && month < question.last_month && !watched &&
        !sums.months.contains(month)) {
      continue;
    }
    journal::GpuMonth gpus = watched ? summary.gpus.at(month) : journal::GpuMonth{};
    if (!question.owner.empty()) gpus.models.clear();
    for (const auto& [model, use] : gpus.models) all_gpus[model] += use;
    report.months.push_back(month_row(month, sums, gpus, question.now));
  }
  report.gpu_time = time_of_all(all_gpus);
  report.models = models_of(sums.models, all_gpus);
  owners.fill_in(report);
  report.notes = warnings_of(ledger, summary, question);
  note_estimates(sums.total, question, accrual, report.notes);
  note_gaps(summary, question, report);
  return report;
}

}  // namespace bidgate::reports
