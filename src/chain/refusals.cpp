#include "bidgate/chain/refusals.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/policy/decide.h"
#include "bidgate/text/strings.h"

namespace bidgate::chain {
namespace {

// The kind of room that an order wants: "8 x h100", or "CPU work".
std::string kind_of_room(const Order& order) {
  const Service& largest = *std::ranges::max_element(order.services, {}, &Service::gpus);
  if (largest.gpus == 0) return "CPU work";
  const std::string card = largest.cards.size() == 1 ? describe(largest.cards[0]) : "GPU";
  return fmt::format("{} x {}", largest.gpus, text::printable(card, 64));
}

std::optional<Cause> lack_of_room(const Order& order, const policy::ClusterView& view,
                                  const policy::Settings& settings) {
  const policy::Decision decision =
      policy::decide(order, view, settings, {.purpose = policy::Purpose::Check});
  for (const policy::Reason& reason : decision.reasons) {
    using enum policy::ReasonCode;
    if (reason.code == NoCapacity || reason.code == ProviderRefuses) {
      return Cause{std::string(causes::kNoRoom), kind_of_room(order), reason.message};
    }
    if (reason.code == SearchLimit) return not_checked(reason.message);
  }
  return std::nullopt;
}

}  // namespace

Cause not_checked(std::string why) {
  return {std::string(causes::kNotChecked), "", std::move(why)};
}

std::vector<Cause> refusals_of(const akash::Group& group,
                               const std::optional<akash::ProviderListing>& listing,
                               const policy::ClusterView& view, const policy::Settings& settings,
                               bool late) {
  if (!group.valid()) return {{std::string(causes::kInvalid), "", group.fault}};
  std::vector<Cause> found;
  if (listing) found = akash::refusals_before_hook(group, *listing);
  // What is not advertised is mostly not installed, and lack of room would only say that again.
  if (has_cause(found, causes::kCapability)) return found;

  const bool sure = view.doubt.empty();
  const Order order = akash::as_the_hook_gets(group, settings.overcommit);
  if (std::optional<Cause> room = sure ? lack_of_room(order, view, settings) : std::nullopt) {
    if (late) room->message += " (as the cluster was when the order was read, which was later)";
    found.push_back(std::move(*room));
  }
  if (!found.empty()) return found;
  if (!listing) return {not_checked("the chain did not give the provider's attributes")};
  if (!sure || late) return {not_checked("it is not known whether there was room at the time")};
  return {};
}

}  // namespace bidgate::chain
