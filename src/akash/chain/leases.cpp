#include <fmt/core.h>

#include "abci.h"
#include "bidgate/akash/chain_leases.h"
#include "bidgate/akash/chain_rpc.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/text/strings.h"
#include "group.h"
#include "versions.h"

namespace bidgate::akash {
namespace {

using WireLease = wire::LeaseAnswer::Lease;

// It goes into a URL. The chain's own are under 1 KiB.
constexpr std::size_t kMaxPageKeyBytes = 2048;

OrderId order_of_lease(const wire::MarketQuery::Id& id) {
  OrderId order{text::normal_address(id.owner()), {id.dseq(), id.gseq(), id.oseq()}};
  if (order.owner.empty() || order.owner.size() > kMaxNameBytes || !text::is_utf8(order.owner) ||
      !order.number.known()) {
    throw InputError("a lease names no order");
  }
  return order;
}

// Nothing if some of it is in another denomination, which the price cannot be compared with.
std::optional<Decimal> paid_in(const std::string& denom,
                               const wire::LeaseAnswer::Payment& payment) {
  if (!payment.has_sums()) return std::nullopt;
  wire::Money withdrawn;
  withdrawn.set_denom(payment.sums().withdrawn().denom());
  withdrawn.set_attos(payment.sums().withdrawn().digits() + std::string(Decimal::kPlaces, '0'));
  Decimal paid;
  for (const Coins& part : {coins_of(withdrawn), coins_of(payment.sums().balance())}) {
    if (part.denom != denom && !part.amount.is_zero()) return std::nullopt;
    paid += part.amount;
  }
  return paid;
}

std::int64_t closed_height_of(const WireLease& lease) {
  if (lease.state() == WireLease::ACTIVE || lease.state() == WireLease::RECLAIMING) return 0;
  if (lease.state() != WireLease::CLOSED && lease.state() != WireLease::OUT_OF_FUNDS) {
    throw InputError(
        fmt::format("a lease has the unknown state {}", static_cast<int>(lease.state())));
  }
  if (lease.closed_height() < lease.created_height() || lease.closed_height() > kMaxHeight) {
    throw InputError("a lease closed at an impossible height");
  }
  return lease.closed_height();
}

// Others' leases are not looked into, so that nothing in them can spoil a page.
void add_if_own(std::vector<OwnLease>& leases, const std::string& bytes,
                const std::string& provider) {
  const auto answer = decode<wire::LeaseAnswer>(bytes);
  const WireLease& lease = answer.lease();
  if (text::normal_address(lease.id().provider()) != provider) return;
  if (lease.created_height() < 1 || lease.created_height() > kMaxHeight) {
    throw InputError("a lease began at an impossible height");
  }
  leases.push_back({.id = order_of_lease(lease.id()),
                    .price = coins_of(lease.price()),
                    .created_height = lease.created_height(),
                    .closed_height = closed_height_of(lease),
                    .paid = paid_in(lease.price().denom(), answer.payment())});
}

}  // namespace

std::string leases_request(RunningState state, const std::string& key) {
  wire::LeasesQuery query;
  query.mutable_filters()->set_state(state == RunningState::Active ? "active" : "reclaiming");
  query.mutable_page()->set_key(key);
  query.mutable_page()->set_limit(kLeasesPerPage);
  return query_request(kLeasesQuery, query);
}

LeasesAnswer parse_leases_answer(std::string_view body, const std::string& provider) {
  const QueryValue value = query_value(kLeasesQuery, body, kMaxRecordBytes);
  const auto page = decode<wire::LeasesAnswer>(value.bytes);
  if (page.leases_size() > kLeasesPerPage) throw InputError("a page is longer than was asked for");
  if (page.next().key().size() > kMaxPageKeyBytes) throw InputError("a page's key is too long");
  LeasesAnswer answer{.next_key = page.next().key(), .height = value.height};
  for (const std::string& bytes : page.leases()) add_if_own(answer.leases, bytes, provider);
  return answer;
}

std::string lease_request(const OrderId& order, const std::string& provider) {
  return query_request(kLeaseQuery, market_query(order, provider));
}

LeasesAnswer parse_lease_answer(std::string_view body, const std::string& provider) {
  const QueryValue value = query_value(kLeaseQuery, body, kMaxRecordBytes);
  LeasesAnswer answer{.height = value.height};
  add_if_own(answer.leases, value.bytes, provider);
  if (answer.leases.empty()) throw InputError("the answer has no lease of the provider's");
  return answer;
}

}  // namespace bidgate::akash
