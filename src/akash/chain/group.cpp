#include "group.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "attributes.h"
#include "bidgate/akash/chain_rpc.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash {
namespace {

constexpr std::size_t kMaxFaultBytes = 200;

// Protobuf leaves out a zero.
std::string digits_or_zero(const std::string& digits) {
  if (digits.find_first_not_of("0123456789") != std::string::npos) {
    throw InputError("an amount is negative, or is not a whole number");
  }
  return digits.empty() ? "0" : digits;
}

std::int64_t amount_of(const wire::Amount& amount) {
  const std::string digits = digits_or_zero(amount.digits());
  std::int64_t number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) {
    throw InputError("an amount is too large");
  }
  return number;
}

Group::Wants wants_of(const wire::Replica& replica) {
  Group::Wants wants;
  for (const wire::Volume& volume : replica.volumes()) {
    wants.volumes.push_back(attributes_of(volume.attributes()));
  }
  if (amount_of(replica.gpu().amount()) > 0) wants.gpu = attributes_of(replica.gpu().attributes());
  return wants;
}

Service service_of(const wire::Entry& entry, const Group::Wants& wants) {
  const wire::Replica& replica = entry.replica();
  Service service{.cpu_millis = amount_of(replica.cpu().amount()),
                  .memory_bytes = amount_of(replica.memory().amount()),
                  .gpus = amount_of(replica.gpu().amount()),
                  .count = entry.count(),
                  .endpoints = replica.endpoints_size(),
                  .interconnect_group = std::string(value_of(wants.gpu, "interconnect/group"))};
  for (const wire::Volume& volume : replica.volumes()) {
    const std::string_view storage_class = value_of(wants.volumes[service.volumes.size()], "class");
    service.volumes.push_back({std::string(storage_class), amount_of(volume.size())});
  }
  for (const Attribute& attribute : wants.gpu) {
    if (auto card = card_in_key(attribute.key)) service.cards.push_back(std::move(*card));
  }
  if (service.cards.size() > kMaxCards) {
    throw InputError(fmt::format("a service names more than {} kinds of card", kMaxCards));
  }
  std::set<std::uint32_t> ips;
  for (const wire::Endpoint& endpoint : replica.endpoints()) {
    if (endpoint.kind() == wire::Endpoint::LEASED_IP) ips.insert(endpoint.number());
  }
  service.ips = std::ssize(ips);
  for (const wire::Attribute& attribute : replica.cpu().attributes()) {
    if (attribute.key() == "arch" && std::ranges::count(kArchitectures, attribute.value()) > 0) {
      service.architecture = attribute.value();
    }
  }
  return service;
}

Order order_of(const wire::Group& spec, const std::vector<Group::Wants>& wants) {
  Order order;
  for (const wire::Entry& entry : spec.entries()) {
    const Coins price = coins_of(entry.replica_price());
    if (order.services.empty()) order.denom = price.denom;
    if (price.denom != order.denom) throw InputError("its prices are in several denominations");
    order.max_price += price.amount * entry.count();
    order.services.push_back(service_of(entry, wants[order.services.size()]));
  }
  validate(order);
  // The hook's own reader has the last word, so that both have one spelling and the same limits.
  return parse_order(order_json(order));
}

}  // namespace

std::vector<Attribute> attributes_of(
    const google::protobuf::RepeatedPtrField<wire::Attribute>& all) {
  std::vector<Attribute> attributes;
  attributes.reserve(all.size());
  for (const wire::Attribute& each : all) attributes.push_back({each.key(), each.value()});
  return attributes;
}

Coins coins_of(const wire::Money& money) {
  if (money.denom().size() > kMaxNameBytes || !text::is_utf8(money.denom())) {
    throw InputError("a denomination is too long, or is not text");
  }
  const std::string attos = digits_or_zero(money.attos());
  constexpr std::size_t kMaxDigits = 20 + Decimal::kPlaces;
  if (attos.size() > kMaxDigits) throw InputError("a price is 10^20 or more");
  return {money.denom(), Decimal::parse(fmt::format("{}e-{}", attos, Decimal::kPlaces))};
}

Group read_group(const std::string& bytes) {
  if (bytes.size() > kMaxGroupBytes) {
    return {.fault = fmt::format("it is larger than {} KiB", kMaxGroupBytes >> 10)};
  }
  const auto spec = decode<wire::Group>(bytes);
  const auto& auditors = spec.requirements().auditors();
  Group group{.required = attributes_of(spec.requirements().attributes()),
              .all_of = {auditors.all_of().begin(), auditors.all_of().end()},
              .any_of = {auditors.any_of().begin(), auditors.any_of().end()}};
  try {
    if (std::cmp_greater(spec.entries_size(), kMaxServices)) {
      throw InputError(fmt::format("it has more than {} services", kMaxServices));
    }
    for (const wire::Entry& entry : spec.entries())
      group.wants.push_back(wants_of(entry.replica()));
    group.order = order_of(spec, group.wants);
  } catch (const InputError& error) {
    std::string_view fault = error.what();
    // The line is of JSON that nobody sees.
    if (constexpr std::string_view kLine = "line 1: "; fault.starts_with(kLine)) {
      fault.remove_prefix(kLine.size());
    }
    group.fault = text::printable(fault, kMaxFaultBytes);
  }
  return group;
}

}  // namespace bidgate::akash
