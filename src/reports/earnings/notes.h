#pragma once

// What the report says under its tables.

#include "owner_sums.h"

namespace bidgate::reports {

// Why the sums may lack something that they should have. The CSV has these two as warnings.
std::vector<std::string> warnings_of(const journal::Ledger& ledger,
                                     const journal::LedgerSummary& summary,
                                     const EarningsQuestion& question);
void note_unpriced(std::int64_t leases, std::vector<std::string>& notes);

void note_estimates(const Sum& total, const EarningsQuestion& question, const Accrual& accrual,
                    std::vector<std::string>& notes);

}  // namespace bidgate::reports
