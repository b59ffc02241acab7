#include "judge.h"

#include <functional>
#include <set>

#include "bidgate/policy/sentences.h"

namespace bidgate::advice {
namespace {

namespace says = policy::says;

// The distinct cards of the eligible nodes, sorted.
std::vector<Card> installed_cards(const policy::ClusterView& view) {
  std::vector<bool> seen(view.hardware.size());
  std::set<Card> cards;
  for (const policy::NodeView& node : view.nodes) {
    if (!node.eligible() || seen[node.hardware]) continue;
    seen[node.hardware] = true;
    for (const InstalledCards& some : view.hardware[node.hardware].cards) cards.insert(some.card);
  }
  return {cards.begin(), cards.end()};
}

std::optional<policy::Refusal> beyond_the_chain(const Draft& draft) {
  if (!draft.from_sdl()) return std::nullopt;
  std::optional<policy::Refusal> refusal;
  const auto test = [&](std::size_t service, Resource resource, std::int64_t amount) {
    const std::int64_t limit = std::clamp(amount, kChainMin[resource], kChainMax[resource]);
    if (refusal || limit == amount) return;
    const std::string name = service_name(draft, service);
    const char* which = amount < limit ? "minimum" : "maximum";
    refusal = resource == Resource::EphemeralStorage
                  ? says::kVolumeBeyondTheChain(name, {amount}, which, {limit})
                  : says::kBeyondTheChain(name, {resource, amount}, which, {resource, limit});
  };
  for (std::size_t i = 0; i < draft.order.services.size(); ++i) {
    const Service& service = draft.order.services[i];
    test(i, Resource::Cpu, service.cpu_millis);
    test(i, Resource::Memory, service.memory_bytes);
    test(i, Resource::Gpu, service.gpus);
    for (const Volume& volume : service.volumes) test(i, Resource::EphemeralStorage, volume.bytes);
  }
  return refusal;
}

// Observe mode bids past these. A lack of room is not among them, since the provider refuses such
// an order itself.
bool only_recorded_when_observing(policy::ReasonCode code) {
  using enum policy::Obstacle;
  const policy::Obstacle obstacle = kind_of(code).obstacle;
  return obstacle == RoomKeptOnNodes || obstacle == RoomKeptInCluster || obstacle == Limit;
}

void decline(policy::Decision& decision, const policy::Refusal& refusal) {
  decision.bid = false;
  decision.placement.clear();
  decision.reasons.insert(decision.reasons.begin(), in_words(refusal));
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

policy::Request Judge::request_for(const Draft& draft) const {
  return {policy::Purpose::Check, inquiry_.owner_has, distinct_ips(draft)};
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

bool Judge::passes(const Draft& draft, Order order, Excuse excuse, policy::Effort effort) const {
  policy::Request request = request_for(draft);
  request.effort = effort;
  if (excuse == Excuse::PriceAndRatios || settings().mode == policy::Mode::Observe) {
    return excused(policy::decide(order, view(), settings(), request), excuse);
  }
  if (excuse == Excuse::Price) order.max_price = Decimal::from_attos(Decimal::kMaxAttos);
  return policy::passes(order, view(), settings(), request);
}

Decimal Judge::price_bound(const Order& order, policy::Unplaced card) const {
  const auto rate = policy::usd_per_coin(order.denom, view().sources, settings().pricing);
  return rate ? policy::price_of(order, {}, card, view(), settings(), *rate).per_block : Decimal{};
}

bool Judge::passes(const Draft& draft, Excuse excuse, policy::Effort effort) {
  if (!may_go_on() || beyond_the_chain(draft)) return false;
  const Order open = order_for_hook(draft, settings().overcommit);
  const Pinnings pinnings = pinnings_of(draft, open);
  if (pinnings.size() == 1) return passes(draft, pinnings.at(0), excuse, effort);

  const auto too_dear = [&](const Order& order) {
    return excuse == Excuse::Nothing &&
           price_bound(order, policy::Unplaced::Cheapest) > order.max_price;
  };
  // What fails with its models open fails with any one of them.
  if (too_dear(open) || !passes(draft, open, std::max(excuse, Excuse::Price), effort)) return false;
  const std::vector<bool> may_fit = pinnings.may_fit(view(), settings().overcommit);
  for (std::size_t tried = 0; tried < pinnings.size() && (tried == 0 || may_go_on()); ++tried) {
    const std::size_t index = (last_to_pass_ + tried) % pinnings.size();
    if (!may_fit[index]) continue;
    Order order = pinnings.at(index);
    if (too_dear(order) || !passes(draft, std::move(order), excuse, effort)) continue;
    last_to_pass_ = index;
    return true;
  }
  return false;
}

template <typename Before>
std::optional<Verdict> Judge::first_by_price(const Draft& draft, std::vector<Choice>& choices,
                                             Decimal Choice::* bound) {
  std::ranges::stable_sort(choices, Before{}, bound);
  std::optional<Verdict> best;
  const auto beats_best = [&](Decimal price) {
    return !best || Before{}(price, best->decision.price->per_block);
  };
  for (Choice& choice : choices) {
    if (!beats_best(choice.*bound) || (&choice != &choices.front() && !may_go_on())) break;
    choice.fails =
        choice.fails || !passes(draft, choice.order, Excuse::Price, policy::Effort::Full);
    if (choice.fails) continue;
    policy::Decision decision =
        policy::decide(choice.order, view(), settings(), request_for(draft));
    if (excused(decision, Excuse::Price) && beats_best(decision.price->per_block)) {
      best = Verdict{choice.order, std::move(decision)};
    }
  }
  return best;
}

void Judge::choose_models(const Draft& draft, const Pinnings& pinnings, Verdict& verdict) {
  const std::vector<bool> may_fit = pinnings.may_fit(view(), settings().overcommit);
  std::vector<Choice> choices;
  for (std::size_t index = 0; index < pinnings.size(); ++index) {
    if (!may_fit[index]) continue;
    const Order order = pinnings.at(index);
    choices.push_back({order, price_bound(order, policy::Unplaced::Cheapest),
                       price_bound(order, policy::Unplaced::Dearest)});
  }
  std::optional<Verdict> cheapest = first_by_price<std::less<>>(draft, choices, &Choice::least);
  if (!cheapest) {
    const bool tried_all = pinnings.complete() && !cut_short_;
    return decline(verdict.decision,
                   tried_all ? says::kFitOnlyOnMixedModels() : says::kTooManyModels());
  }
  verdict = std::move(*cheapest);
  const auto dearest = first_by_price<std::greater<>>(draft, choices, &Choice::most);
  if (dearest && dearest->decision.price->per_block > verdict.decision.price->per_block) {
    verdict.dearest = dearest->decision.price;
  }
}

Verdict Judge::verdict(const Draft& draft) {
  const Order open = order_for_hook(draft, settings().overcommit);
  const Pinnings pinnings = pinnings_of(draft, open);
  Verdict verdict{pinnings.size() == 1 ? pinnings.at(0) : open};
  policy::Decision& decision = verdict.decision;
  decision = policy::decide(verdict.order, view(), settings(), request_for(draft));
  if (pinnings.size() > 1 && decision.price && excused(decision, Excuse::Price)) {
    choose_models(draft, pinnings, verdict);
  }
  if (const auto refusal = beyond_the_chain(draft)) decline(decision, *refusal);
  if (draft.from_sdl() && decision.has(policy::ReasonCode::NoCapacity)) decision.bid = false;
  return verdict;
}

}  // namespace bidgate::advice
