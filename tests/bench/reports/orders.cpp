#include "orders.h"

#include <fmt/core.h>

#include <array>

namespace bidgate::bench {
namespace {

constexpr std::size_t kOwners = 20'000;
constexpr std::size_t kRivals = 70;
constexpr std::array kModels{"a100", "h100", "rtx4090"};
constexpr std::chrono::duration<double> kMeanLife = std::chrono::days(3);

std::string address(std::string_view role, std::size_t number) {
  return fmt::format("{:q<44}", fmt::format("akash1{}{}", role, number));
}

}  // namespace

std::int64_t MadeUpMarket::any_of(std::initializer_list<std::int64_t> choices) {
  return *std::next(choices.begin(), static_cast<std::ptrdiff_t>(random_() % choices.size()));
}

Service MadeUpMarket::any_service(std::size_t kind) {
  Service service{.cpu_millis = any_of({500, 1000, 2000, 4000, 8000, 16'000}),
                  .memory_bytes = any_of({1, 2, 8, 16}) * kGibibyte,
                  .volumes = {{std::string(kEphemeralClass), any_of({1, 5, 20}) * kGibibyte}},
                  .endpoints = 1};
  if (kind < 5) {
    service.gpus = any_of({1, 1, 1, 2, 4, 8});
    service.cards = {{"nvidia", kModels.at(random_() % kModels.size())}};
    service.cpu_millis = service.gpus * any_of({2, 4, 8}) * kMillisPerCpu;
    service.memory_bytes = service.gpus * any_of({16, 32}) * kGibibyte;
  } else if (kind < 9) {
    service.cpu_millis = any_of({8, 16, 32, 64, 112}) * kMillisPerCpu;
  } else if (kind == 9) {
    service.cpu_millis = any_of({150, 200, 256}) * kMillisPerCpu;
  } else {
    service.count = any_of({1, 1, 2, 3});
  }
  return service;
}

Order MadeUpMarket::next_order() {
  Order order{.services = {any_service(random_() % 20)},
              .max_price = kGenerousMaximum,
              .owner = address("tenant", random_() % kOwners)};
  if (one_in(3)) order.services.push_back(any_service(10));
  return order;
}

Duration MadeUpMarket::lease_life() {
  const double share = std::exponential_distribution()(random_);
  return std::chrono::minutes(1) + std::chrono::duration_cast<Duration>(kMeanLife * share);
}

Coins MadeUpMarket::rival_price(const Order& order) {
  const Resources total = total_request(order, {});
  return {order.denom,
          Decimal(total.cpu_millis / 500 + 1 + total.gpus * any_of({900, 1500, 2500}))};
}

OrderStory MadeUpMarket::story_of(const OrderId& id, const Order& order,
                                  const policy::Decision& decision, Time now) {
  OrderStory story{.id = id,
                   .created = now,
                   .seen_created = true,
                   .order = order,
                   .call = HookCall{now, order},
                   .rival_bids = any_of({1, 3, 10, 25}),
                   .lowest_rival = rival_price(order),
                   .usd_per_coin = Decimal(1)};
  for (const policy::Reason& reason : decision.reasons) {
    story.call->reasons.push_back({std::string(name_of(reason.code)), "", reason.message});
  }
  if (decision.bid && decision.price) {
    story.call->price = decision.price->per_block;
    story.our_bid = {order.denom, decision.price->per_block};
  }
  return story;
}

OrderStory MadeUpMarket::unasked_story(std::uint64_t dseq, Time now) {
  const Order order = next_order();
  OrderStory story = story_of({order.owner, {dseq, 1, 1}}, order, {}, now);
  story.call.reset();
  const std::string region = fmt::format("region=r{}", random_() % 40);
  story.causes = {{std::string(causes::kAttribute), region, "the order requires " + region}};
  return story;
}

void MadeUpMarket::end_without_us(OrderStory& story, Time last_block) {
  story.closed = story.created;
  if (one_in(3) || !story.lowest_rival) return;
  const Time end = story.created + lease_life();
  story.closed = end < last_block ? std::optional(end) : std::nullopt;
  story.lease = {address("rival", random_() % kRivals), false, *story.lowest_rival, story.created,
                 story.closed};
}

}  // namespace bidgate::bench
