#include "bidgate/advice/capacity.h"

#include <set>

#include "stock.h"
#include "tuner.h"

namespace bidgate::advice {
namespace {

using Kind = Dial::Kind;

// One replica, written as an SDL, so that overcommit and the chain's limits apply.
Draft replica_of(const Resources& amounts, const std::vector<Card>& cards, std::int64_t gpus) {
  const Decimal any_price = Decimal::from_attos(Decimal::kMaxAttos);
  const Service service{amounts.cpu_millis,
                        amounts.memory_bytes,
                        {{std::string(kEphemeralClass), amounts.ephemeral_storage_bytes}},
                        gpus,
                        cards};
  return {{{service}, any_price}, {{{"replica"}, "replica", any_price, {"default"}}}};
}

LargestReplica largest(Draft base, std::initializer_list<Kind> priorities, Tuner& tuner,
                       Judge& judge) {
  for (const Kind kind : priorities) {
    tuner.advance(base, *std::ranges::find(tuner.dials(), kind, &Dial::kind));
  }
  Draft draft = tuner.raised(base);
  Verdict verdict = judge.verdict(draft);
  const policy::Price price = verdict.decision.price.value_or(policy::Price{});
  verdict.order.max_price = price.per_block;
  draft.order.services[0].endpoints = 1;
  const Int128 exposed = judge.verdict(draft).decision.price.value_or(price).per_block.attos();
  const Int128 whole = std::max<Int128>((exposed + Decimal::kOne - 1) / Decimal::kOne, 1);
  draft.order.max_price = draft.entries[0].amount = Decimal::from_attos(whole * Decimal::kOne);
  return {reservation_totals(draft.order), std::move(verdict.order), price, draft};
}

// With the most GPUs from `most_gpus` down that get a bid. No cards means no GPUs.
Offer offer_of(const std::vector<Card>& cards, std::int64_t most_gpus, Judge& judge) {
  const std::int64_t fewest = cards.empty() ? 0 : 1;
  for (std::int64_t gpus = std::clamp(most_gpus, fewest, kChainMax.gpus);; --gpus) {
    Tuner tuner(judge, replica_of(kChainMax, cards, gpus));
    const Draft least = replica_of(kChainMin, cards, gpus);
    if (!tuner.works(least)) {
      if (gpus > fewest) continue;
      return {{}, {}, judge.verdict(tuner.raised(least)).decision.reasons};
    }
    Offer offer{largest(least, {Kind::Cpu, Kind::Memory, Kind::Volume}, tuner, judge)};
    // The node with the most CPU need not be the one with the most memory.
    Draft more_memory = least;
    more_memory.order.services[0].memory_bytes = offer.most_cpu->amounts.memory_bytes + kMebibyte;
    if (tuner.works(more_memory)) {
      offer.most_memory =
          largest(more_memory, {Kind::Memory, Kind::Cpu, Kind::Volume}, tuner, judge);
    }
    return offer;
  }
}

}  // namespace

Capacity capacity(const Inquiry& inquiry) {
  Judge judge(inquiry);
  Capacity result{offer_of({}, 0, judge)};
  std::set<std::pair<std::string, std::string>> models;
  for (const Card& card : judge.cards()) models.emplace(card.model, card.vendor);
  for (const auto& [model, vendor] : models) {
    const Card wanted{vendor, model};
    const Stock stock = stock_of(inquiry.view, {.cards = {wanted}});
    result.gpus.push_back({vendor, model, stock.idle, stock.available,
                           offer_of({wanted}, stock.most_on_a_node, judge)});
  }
  result.complete = !judge.cut_short();
  return result;
}

}  // namespace bidgate::advice
