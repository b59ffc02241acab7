#include "bidgate/reports/earnings.h"

#include <algorithm>

#include "notes.h"

namespace bidgate::reports {
namespace {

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

  api::Earnings report{.from = journal::start_of_month(question.first_month),
                       .to = end_of(question),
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
  note_unpriced(accrual.unpriced_leases(), report.notes);
  return report;
}

}  // namespace bidgate::reports
