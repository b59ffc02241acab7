#pragma once

#include <map>
#include <vector>

#include "bidgate/api/leases.h"
#include "bidgate/model/running_lease.h"
#include "bidgate/policy/settings.h"

namespace bidgate::reports {

api::LeaseName lease_name(const OrderId& id, const std::string& namespace_name);
api::LeaseIncome known_income(Decimal usd_per_month, bool from_chain);

// What the running leases pay.
class LeasePriceList {
 public:
  LeasePriceList(const EachLeasePrice& prices, const policy::Settings& settings);

  api::LeaseIncome income_of(const RunningLease& running) const;
  // Those that only the chain has shown.
  const std::map<OrderId, LeasePrice>& on_chain_alone() const { return on_chain_alone_; }
  // Why every price is an estimate, if they could not be read.
  const std::string& trouble() const { return trouble_; }

 private:
  // There can be 50,000, so a hash stands for the namespace.
  struct Entry {
    Decimal usd_per_month;
    std::size_t name = 0;
    bool from_chain = false;
  };

  const policy::Settings& settings_;
  std::vector<Entry> entries_;
  std::map<OrderId, LeasePrice> on_chain_alone_;
  std::string trouble_;
};

}  // namespace bidgate::reports
