#pragma once

#include <optional>
#include <string>

#include "bidgate/journal/journal.h"
#include "bidgate/journal/ledger_reader.h"
#include "earnings/accrual.h"

namespace bidgate::reports {

// What leases have paid: by the chain's blocks where the ledger has them, as `earnings` counts
// them, and else at the bid's price for as long as the namespace was there.
class Payments {
 public:
  struct Paid {
    Decimal usd;
    bool runs = false;
    bool estimated = true;
    std::optional<std::uint64_t> dseq;
  };

  explicit Payments(const journal::Journal& journal);

  Paid of(const std::string& owner, const journal::LeaseSpan& lease, Decimal usd_per_month);
  // Why the ledger could not be read, or empty.
  const std::string& problem() const { return problem_; }

 private:
  Time end_;
  EarningsQuestion months_;
  std::optional<journal::LedgerReader> ledger_;
  std::optional<Accrual> accrual_;
  std::string problem_;
};

}  // namespace bidgate::reports
