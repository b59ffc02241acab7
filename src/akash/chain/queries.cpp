#include <fmt/core.h>

#include "abci.h"
#include "attributes.h"
#include "group.h"
#include "versions.h"

namespace bidgate::akash {
namespace {

wire::ProviderQuery provider_query(const std::string& provider) {
  wire::ProviderQuery query;
  query.set_address(provider);
  return query;
}

template <typename Message>
Message query_answer(std::string_view path, std::string_view body,
                     std::size_t max_bytes = kMaxRecordBytes) {
  return decode<Message>(query_value(path, body, max_bytes).bytes);
}

// Ours are in the chain's order, which counts from 1.
template <typename State>
State state_numbered(std::int32_t number) {
  if (number < 1 || number - 1 > static_cast<std::int32_t>(State::Closed)) {
    throw InputError(fmt::format("the answer has the unknown state {}", number));
  }
  return static_cast<State>(number - 1);
}

// Empty unless the offer names one.
Card offered_card(const wire::Replica& replica) {
  std::vector<Card> cards;
  for (const wire::Attribute& attribute : replica.gpu().attributes()) {
    if (auto card = card_in_key(attribute.key())) cards.push_back(std::move(*card));
  }
  return cards.size() == 1 ? cards.front() : Card{};
}

}  // namespace

std::string order_request(const OrderId& order) {
  return query_request(kOrderQuery, market_query(order, ""));
}

OrderOnChain parse_order_answer(std::string_view body) {
  const auto answer = query_answer<wire::OrderAnswer>(kOrderQuery, body, kMaxAnswerBytes);
  return {.state = state_numbered<OrderOnChain::State>(answer.order().state()),
          .group = read_group(answer.order().group())};
}

std::string bid_request(const OrderId& order, const std::string& provider) {
  return query_request(kBidQuery, market_query(order, provider));
}

BidOnChain parse_bid_answer(std::string_view body) {
  const auto answer = query_answer<wire::BidAnswer>(kBidQuery, body);
  BidOnChain bid{.state = state_numbered<BidOnChain::State>(answer.bid().state()),
                 .price = coins_of(answer.bid().price())};
  for (const auto& offer : answer.bid().offers()) {
    if (bid.cards.size() < kMaxServices) bid.cards.push_back(offered_card(offer.replica()));
  }
  return bid;
}

std::string provider_request(const std::string& provider) {
  return query_request(kProviderQuery, provider_query(provider));
}

std::vector<Attribute> parse_provider_answer(std::string_view body) {
  const auto answer = query_answer<wire::ProviderAnswer>(kProviderQuery, body);
  if (!answer.has_provider()) throw InputError("the answer has no provider");
  return attributes_of(answer.provider().attributes());
}

std::string audits_request(const std::string& provider) {
  return query_request(kAuditsQuery, provider_query(provider));
}

std::vector<Audit> parse_audits_answer(std::string_view body) try {
  const auto answer = query_answer<wire::AuditsAnswer>(kAuditsQuery, body);
  std::vector<Audit> audits;
  for (const auto& audit : answer.audits()) {
    audits.push_back({audit.auditor(), attributes_of(audit.attributes())});
  }
  return audits;
} catch (const RpcError& error) {
  if (error.kind != RpcError::Kind::NotFound) throw;
  return {};
}

}  // namespace bidgate::akash
