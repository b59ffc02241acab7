#pragma once

// The ledger's leases, added up one owner at a time.

#include "accrual.h"

namespace bidgate::reports {

// Whole cents. They are rounded once, for each month, model, owner and basis, and then only added.
struct Sum {
  std::array<Int128, kBases> cents{};
  std::int64_t leases = 0;
  bool estimated = false;

  Sum& operator+=(const Sum& more);
  Int128 all_cents() const;
  api::Earned earned() const;
};

// A lease counts once in each sum that it has a part in.
struct Sums {
  Sum total;
  std::map<journal::Month, Sum> months;
  std::map<std::string, Sum> models;
  std::map<std::pair<journal::Month, std::string>, Sum> cells;

  Sums& operator+=(const Sums& more);
};

// In the order of their addresses, from the first after `after`, until `visit` returns false.
void for_each_owner(const journal::Ledger& ledger, const EarningsQuestion& question,
                    Accrual& accrual, const std::string& after,
                    const std::function<bool(const std::string& owner, const Sums&)>& visit);

Time end_of(const EarningsQuestion& question);
api::Rounded in_hours(Duration time);
api::GpuTime gpu_time_of(const journal::GpuUse& use);

}  // namespace bidgate::reports
