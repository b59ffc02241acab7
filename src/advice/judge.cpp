#include "judge.h"

#include <fmt/core.h>

#include "bidgate/policy/decide.h"
#include "bidgate/policy/price.h"
#include "stock.h"

namespace bidgate::advice {
namespace {

std::optional<policy::Reason> beyond_the_chain(const Draft& draft) {
  if (!draft.from_sdl()) return std::nullopt;
  std::optional<policy::Reason> reason;
  const auto test = [&](std::size_t service, Resource resource, std::int64_t amount) {
    const std::int64_t limit = std::clamp(amount, kChainMin[resource], kChainMax[resource]);
    if (reason || limit == amount) return;
    const auto words = [&](std::int64_t figure) {
      return resource == Resource::EphemeralStorage ? format_bytes(figure) + " in a volume"
                                                    : describe(resource, figure);
    };
    reason = {policy::ReasonCode::ReplicaLimit,
              fmt::format("`{}` asks for {}, and Akash's own {} for a replica is {}",
                          service_name(draft, service), words(amount),
                          amount < limit ? "minimum" : "maximum", words(limit))};
  };
  for (std::size_t i = 0; i < draft.order.services.size(); ++i) {
    const Service& service = draft.order.services[i];
    test(i, Resource::Cpu, service.cpu_millis);
    test(i, Resource::Memory, service.memory_bytes);
    test(i, Resource::Gpu, service.gpus);
    for (const Volume& volume : service.volumes) test(i, Resource::EphemeralStorage, volume.bytes);
  }
  return reason;
}

// The rules that observe mode only records. A lack of room is not among them, since the provider
// refuses such an order itself.
bool only_recorded_when_observing(policy::ReasonCode code) {
  using enum policy::ReasonCode;
  constexpr std::array kRules{GpuReserve,     StrandsGpus,    HidesGpus,   KeptForContract,
                              UpdateHeadroom, StorageReserve, IpReserve,   Ratio,
                              MaxLeased,      OwnerLimit,     ReplicaLimit};
  return std::ranges::count(kRules, code) > 0;
}

void decline(policy::Decision& decision, policy::Reason reason) {
  decision.bid = false;
  decision.placement.clear();
  decision.reasons.insert(decision.reasons.begin(), std::move(reason));
}

}  // namespace

Judge::Judge(const Inquiry& inquiry) : inquiry_(inquiry), cards_(installed_cards(inquiry.view)) {
  std::ranges::stable_sort(
      cards_, {}, [&](const Card& card) { return policy::gpu_rate(card, settings().pricing); });
}

bool Judge::may_go_on() {
  cut_short_ = cut_short_ || !inquiry_.may_go_on();
  return !cut_short_;
}

const policy::ClusterView& Judge::view_for(const Draft& draft) {
  const std::optional<std::int64_t>& unused = view().sources.ips.value;
  const std::int64_t counted = total_ips(draft.order);
  if (!unused || counted <= *unused - view().held.ips ||
      distinct_ips(draft) > *unused - view().held.ips) {
    return view();
  }
  // There are enough IPs, and would not seem so because the order counts some twice.
  if (!view_for_shared_ips_) view_for_shared_ips_ = view();
  view_for_shared_ips_->sources.ips.value = view().held.ips + counted;
  return *view_for_shared_ips_;
}

policy::Decision Judge::decide_on(const Draft& draft, const Order& order) {
  return policy::decide(order, view_for(draft), settings(),
                        {policy::Purpose::Check, inquiry_.owner_has});
}

Pinnings Judge::pinnings_of(const Draft& draft, const Order& order) const {
  const bool provider_picks = draft.from_sdl() && view().doubt.empty();
  return {order, provider_picks ? cards_ : std::vector<Card>{}};
}

bool Judge::excused(const policy::Decision& decision, Excuse excuse) const {
  return std::ranges::all_of(decision.reasons, [&](const policy::Reason& reason) {
    if (reason.code == policy::ReasonCode::PriceTooLow) return excuse != Excuse::Nothing;
    if (reason.code == policy::ReasonCode::Ratio && excuse == Excuse::PriceAndRatios) return true;
    return settings().mode == policy::Mode::Observe && only_recorded_when_observing(reason.code);
  });
}

bool Judge::passes(const Draft& draft, Order order, Excuse excuse) {
  if (excuse == Excuse::PriceAndRatios || settings().mode == policy::Mode::Observe) {
    return excused(decide_on(draft, order), excuse);
  }
  if (excuse == Excuse::Price) order.max_price = Decimal::from_attos(Decimal::kMaxAttos);
  return policy::passes(order, view_for(draft), settings(),
                        {policy::Purpose::Check, inquiry_.owner_has});
}

bool Judge::passes(const Draft& draft, Excuse excuse) {
  if (!may_go_on() || beyond_the_chain(draft)) return false;
  const Order open = order_for_hook(draft, settings().overcommit);
  const Pinnings pinnings = pinnings_of(draft, open);
  // What fails with its models open fails with any one of them.
  if (pinnings.size() > 1 && !passes(draft, open, std::max(excuse, Excuse::Price))) return false;
  for (std::size_t i = 0; i < pinnings.size() && (i == 0 || may_go_on()); ++i) {
    if (passes(draft, pinnings.at(i), excuse)) return true;
  }
  return false;
}

Verdict Judge::verdict(const Draft& draft) {
  const Order open = order_for_hook(draft, settings().overcommit);
  const Pinnings pinnings = pinnings_of(draft, open);
  Verdict best{pinnings.size() == 1 ? pinnings.at(0) : open};
  best.decision = decide_on(draft, best.order);

  if (pinnings.size() > 1 && best.decision.price && excused(best.decision, Excuse::Price)) {
    bool found = false;
    std::size_t tried = 0;
    for (; tried < pinnings.size() && (tried == 0 || may_go_on()); ++tried) {
      Order order = pinnings.at(tried);
      policy::Decision decision = decide_on(draft, order);
      if (!excused(decision, Excuse::Price)) continue;
      const policy::Price price = *decision.price;
      if (!found || price.per_block > best.dearest->per_block) best.dearest = price;
      if (!found || price.per_block < best.decision.price->per_block) {
        best.order = std::move(order);
        best.decision = std::move(decision);
      }
      found = true;
    }
    if (found) {
      if (best.dearest->per_block == best.decision.price->per_block) best.dearest.reset();
    } else if (pinnings.complete() && tried == pinnings.size()) {
      decline(best.decision, {policy::ReasonCode::NoCapacity,
                              "the replicas fit only on a mix of GPU models, and a provider gives "
                              "all the replicas of a service the same one"});
    } else {
      decline(best.decision, {policy::ReasonCode::SearchLimit,
                              "there are too many choices of GPU model to try them all"});
    }
  }

  if (auto reason = beyond_the_chain(draft)) decline(best.decision, std::move(*reason));
  if (draft.from_sdl() && best.decision.has(policy::ReasonCode::NoCapacity))
    best.decision.bid = false;
  return best;
}

}  // namespace bidgate::advice
