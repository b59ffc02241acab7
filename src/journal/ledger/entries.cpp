#include "bidgate/journal/ledger_entries.h"

namespace bidgate::journal {

Month month_of(Time time) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  return Month{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month()) - 1;
}

Time start_of_month(Month month) {
  const auto first = std::chrono::year(0) / std::chrono::January + std::chrono::months(month);
  return std::chrono::sys_days(first / 1);
}

GpuUse& GpuUse::operator+=(const GpuUse& more) {
  leased += more.leased;
  own += more.own;
  free += more.free;
  out_of_service += more.out_of_service;
  return *this;
}

}  // namespace bidgate::journal
