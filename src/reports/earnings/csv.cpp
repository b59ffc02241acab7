// One table, in which any column of money or of hours can be added up: RFC 4180, in UTF-8.

#include <fmt/core.h>

#include <cctype>

#include "bidgate/text/strings.h"
#include "notes.h"

namespace bidgate::reports {
namespace {

constexpr std::string_view kCsvHeader =
    "month,gpu_model,owner,leases,usd,usd_from_chain,usd_from_bids,usd_from_rates,estimated_usd,"
    "estimated,installed_gpu_hours,leased_gpu_hours,own_gpu_hours,idle_gpu_hours,"
    "out_of_service_gpu_hours\r\n";

// A spreadsheet runs a cell that starts with one of = + - @, and some start a new cell at a
// semicolon or a space, even inside quotes. An apostrophe keeps it text.
std::string csv_cell(std::string_view text) {
  std::string cell;
  bool in_word = false;
  for (const char each : text::printable(text)) {
    if (!in_word && std::string_view("=+-@").find(each) != std::string_view::npos) cell += '\'';
    cell.append(each == '"' ? 2 : 1, each);
    in_word = std::isalnum(static_cast<unsigned char>(each)) != 0;
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

void add_owner_rows(const std::string& owner, const Sums& sums, std::string& csv) {
  const std::string name = csv_cell(owner);
  for (const auto& [cell, sum] : sums.cells) {
    const api::Earned earned = sum.earned();
    csv += fmt::format("{},{},{},{},{},{},{},{},{},{},,,,,\r\n", name_of_month(cell.first),
                       csv_cell(cell.second), name, earned.leases, earned.usd.str(),
                       earned.usd_from_chain.str(), earned.usd_from_bids.str(),
                       earned.usd_from_rates.str(), earned.estimated_usd.str(), earned.estimated);
  }
}

// GPU time is no owner's.
void add_gpu_rows(const journal::GpuMonths& months, const EarningsQuestion& question,
                  std::string& csv) {
  for (const auto& [month, gpus] : months) {
    if (month < question.first_month || month > question.last_month) continue;
    for (const auto& [model, use] : gpus.models) {
      const api::GpuTime time = gpu_time_of(use);
      csv += fmt::format(
          "{},{},,,,,,,,,{:.2f},{:.2f},{:.2f},{:.2f},{:.2f}\r\n", name_of_month(month),
          csv_cell(model_name(model)), time.installed_gpu_hours.value, time.leased_gpu_hours.value,
          time.own_gpu_hours.value, time.idle_gpu_hours.value, time.out_of_service_gpu_hours.value);
    }
  }
}

}  // namespace

CsvPage earnings_csv(const journal::Ledger& ledger, const EarningsQuestion& question,
                     const std::optional<std::string>& after, std::size_t bytes) {
  const journal::LedgerSummary summary = ledger.summary();
  Accrual accrual(summary, question);
  CsvPage page;
  if (after.value_or("").empty()) {
    page.text = kCsvHeader;
    page.warnings = warnings_of(ledger, summary, question);
    if (question.owner.empty()) add_gpu_rows(summary.gpus, question, page.text);
  }
  Sums others;
  std::string last;
  std::int64_t unpriced = 0;  // Up to the last owner, where the next page starts counting.
  for_each_owner(ledger, question, accrual, after.value_or(""),
                 [&](const std::string& owner, const Sums& sums) {
                   if (page.text.size() < bytes || last.empty()) {
                     add_owner_rows(owner, sums, page.text);
                     last = owner;
                     unpriced = accrual.unpriced_leases();
                   } else if (after) {
                     page.next_after = last;
                   } else {
                     others += sums;
                   }
                   return page.next_after.empty();
                 });
  add_owner_rows("(other owners)", others, page.text);
  note_unpriced(page.next_after.empty() ? accrual.unpriced_leases() : unpriced, page.warnings);
  return page;
}

}  // namespace bidgate::reports
