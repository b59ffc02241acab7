#include "payments.h"

#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"
#include "replay/tally.h"

namespace bidgate::reports {

Payments::Payments(const journal::Journal& journal) : end_(journal.end()) {
  // The ledger may be a little ahead of the journal.
  months_.last_month = journal::month_of(end_) + 1;
  months_.first_month =
      std::max(journal::month_of(journal.start()), months_.last_month - kMostMonths);
  months_.blocks_per_month = config::parse_settings(journal.rules()).pricing.blocks_per_month;
  try {
    accrual_.emplace(ledger_.emplace(journal.path()).summary(), months_);
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

Payments::Paid Payments::of(const std::string& owner, const journal::LeaseSpan& lease,
                            Decimal usd_per_month) {
  const Duration ran = std::max(lease.ended.value_or(end_) - lease.started, Duration{});
  Paid paid{paid_for(ran, usd_per_month), !lease.ended};
  std::optional<journal::LedgerLease> known;
  try {
    if (problem_.empty()) known = ledger_->find(owner, lease.namespace_name);
  } catch (const InputError& error) {
    problem_ = error.what();
  }
  if (known && known->id.number.known()) paid.dseq = known->id.number.dseq;
  if (!known || !known->chain) return paid;

  Nanos nanos = 0;
  paid.estimated = false;
  accrual_->accrue(*known, [&](journal::Month /*month*/, Basis basis, Nanos more) {
    nanos += more;
    paid.estimated = paid.estimated || basis != Basis::Chain;
  });
  paid.usd = Decimal::from_attos(nanos * (Decimal::kOne / 1'000'000'000));
  paid.runs = known->open_on_chain();
  return paid;
}

}  // namespace bidgate::reports
