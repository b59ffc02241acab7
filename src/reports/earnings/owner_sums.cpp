#include "owner_sums.h"

#include <numeric>

namespace bidgate::reports {
namespace {

constexpr Nanos kNanosInACent = 10'000'000;

api::Money money_of(Int128 cents) {
  return {Decimal::from_attos(cents * (Decimal::kOne / 100))};
}

template <typename Key>
void add_each(std::map<Key, Sum>& sums, const std::map<Key, Sum>& more) {
  for (const auto& [key, sum] : more) sums[key] += sum;
}

class OwnerAccount {
 public:
  void add(const journal::LedgerLease& lease, Accrual& accrual) {
    std::map<std::string, std::int64_t> shares;
    std::set<journal::Month> months;
    accrual.accrue(lease, [&](journal::Month month, Basis basis, Nanos amount) {
      if (shares.empty()) shares = shares_of(lease);
      months.insert(month);
      for (const auto& [model, share] : shares) {
        std::optional<Nanos>& part = exact_[{month, model}].at(static_cast<std::size_t>(basis));
        part = part.value_or(0) + amount * share / kWholeLease;
      }
    });
    if (months.empty()) return;
    ++sums_.total.leases;
    for (const journal::Month month : months) ++sums_.months[month].leases;
    for (const auto& [model, share] : shares) {
      ++sums_.models[model].leases;
      for (const journal::Month month : months) ++sums_.cells[{month, model}].leases;
    }
  }

  bool empty() const { return exact_.empty(); }

  Sums take() {
    for (const auto& [cell, parts] : std::exchange(exact_, {})) {
      Sum rounded;
      for (std::size_t basis = 0; basis < kBases; ++basis) {
        const std::optional<Nanos>& part = parts.at(basis);
        if (!part) continue;
        rounded.cents.at(basis) = (*part + kNanosInACent / 2) / kNanosInACent;
        rounded.estimated = static_cast<Basis>(basis) != Basis::Chain;
      }
      for (Sum* sum : {&sums_.total, &sums_.months[cell.first], &sums_.models[cell.second],
                       &sums_.cells[cell]}) {
        *sum += rounded;
      }
    }
    return std::exchange(sums_, {});
  }

 private:
  std::map<std::pair<journal::Month, std::string>, std::array<std::optional<Nanos>, kBases>> exact_;
  Sums sums_;
};

}  // namespace

Sum& Sum::operator+=(const Sum& more) {
  for (std::size_t basis = 0; basis < kBases; ++basis) cents.at(basis) += more.cents.at(basis);
  leases += more.leases;
  estimated = estimated || more.estimated;
  return *this;
}

Int128 Sum::all_cents() const {
  return std::accumulate(cents.begin(), cents.end(), Int128{0});
}

api::Earned Sum::earned() const {
  const auto& [chain, chain_in_akt, bids, rates] = cents;
  return {.usd = money_of(all_cents()),
          .usd_from_chain = money_of(chain + chain_in_akt),
          .usd_from_bids = money_of(bids),
          .usd_from_rates = money_of(rates),
          .estimated_usd = money_of(all_cents() - chain),
          .estimated = estimated,
          .leases = leases};
}

Sums& Sums::operator+=(const Sums& more) {
  total += more.total;
  add_each(months, more.months);
  add_each(models, more.models);
  add_each(cells, more.cells);
  return *this;
}

void for_each_owner(const journal::Ledger& ledger, const EarningsQuestion& question,
                    Accrual& accrual, const std::string& after,
                    const std::function<bool(const std::string& owner, const Sums&)>& visit) {
  OwnerAccount account;
  std::string owner;
  const auto close = [&] { return account.empty() || visit(owner, account.take()); };
  // That is the least name that follows it.
  const std::string first = std::max(question.owner, after.empty() ? "" : after + '\0');
  ledger.leases(journal::start_of_month(question.first_month), first,
                [&](const journal::LedgerLease& lease) {
                  if (!question.owner.empty() && lease.id.owner != question.owner) return false;
                  if (lease.id.owner != owner && !close()) return false;
                  owner = lease.id.owner;
                  account.add(lease, accrual);
                  return true;
                });
  close();
}

Time end_of(const EarningsQuestion& question) {
  return std::min(question.now, journal::start_of_month(question.last_month + 1));
}

api::Rounded in_hours(Duration time) {
  return {std::chrono::duration<double, std::ratio<3600>>(std::max(time, Duration{})).count()};
}

api::GpuTime gpu_time_of(const journal::GpuUse& use) {
  constexpr std::int64_t kMillisInAHundredth = 36'000;
  const auto hundredths = [](std::int64_t millis) {
    return (millis + kMillisInAHundredth / 2) / kMillisInAHundredth;
  };
  const auto hours = [](std::int64_t count) {
    return api::Rounded{static_cast<double>(count) / 100};
  };
  const std::int64_t leased = hundredths(use.leased);
  const std::int64_t own = hundredths(use.own);
  const std::int64_t idle = hundredths(use.free + use.out_of_service);
  const Int128 installed = Int128{use.leased} + use.own + use.free + use.out_of_service;
  const Int128 idle_share = Int128{use.free + use.out_of_service} * 100 + installed / 2;
  return {hours(leased + own + idle),
          hours(leased),
          hours(own),
          hours(idle),
          hours(hundredths(use.out_of_service)),
          installed == 0 ? 0 : static_cast<std::int64_t>(idle_share / installed)};
}

}  // namespace bidgate::reports
