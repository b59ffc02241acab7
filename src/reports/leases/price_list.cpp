#include "price_list.h"

#include "bidgate/model/input_error.h"
#include "bidgate/policy/price.h"

namespace bidgate::reports {

api::LeaseName lease_name(const OrderId& id, const std::string& namespace_name) {
  return {id.owner, id.number.known() ? std::to_string(id.number.dseq) : "", id.number.gseq,
          id.number.oseq, namespace_name};
}

api::LeaseIncome known_income(Decimal usd_per_month, bool from_chain) {
  return {{usd_per_month}, from_chain ? "chain" : "bid"};
}

LeasePriceList::LeasePriceList(const EachLeasePrice& prices, const policy::Settings& settings)
    : settings_(settings) {
  try {
    prices([&](const LeasePrice& price) {
      if (price.namespace_name.empty()) {
        on_chain_alone_.emplace(price.id, price);
      } else {
        const std::size_t name = std::hash<std::string>()(price.namespace_name);
        entries_.push_back({price.usd_per_month, name, price.from_chain});
      }
    });
  } catch (const InputError& error) {
    trouble_ = std::string("The leases' own prices could not be read: ") + error.what();
  }
  std::ranges::sort(entries_, {}, &Entry::name);
}

api::LeaseIncome LeasePriceList::income_of(const RunningLease& running) const {
  const Lease& lease = running.lease;
  if (const auto found = on_chain_alone_.find({lease.owner, lease.number});
      found != on_chain_alone_.end()) {
    return known_income(found->second.usd_per_month, found->second.from_chain);
  }
  const std::size_t name = std::hash<std::string>()(lease.namespace_name);
  const auto entry = std::ranges::lower_bound(entries_, name, {}, &Entry::name);
  if (entry != entries_.end() && entry->name == name) {
    return known_income(entry->usd_per_month, entry->from_chain);
  }
  const Order order = order_like(running);
  return {{order.services.empty() ? Decimal{} : policy::estimated_usd_a_month(order, settings_)},
          "estimate"};
}

}  // namespace bidgate::reports
