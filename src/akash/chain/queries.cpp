#include <fmt/format.h>

#include "attributes.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "group.h"
#include "node.h"
#include "versions.h"

namespace bidgate::akash {
namespace {

// The Cosmos SDK's codes.
constexpr std::int64_t kUnknownRequest = 6;
constexpr std::int64_t kKeyNotFound = 22;

std::string query_request(std::string_view path, const google::protobuf::MessageLite& query) {
  std::string request = fmt::format("/abci_query?path=%22{}%22&data=0x", path);
  for (const char byte : query.SerializeAsString()) {
    fmt::format_to(std::back_inserter(request), "{:02x}", static_cast<unsigned char>(byte));
  }
  return request;
}

wire::MarketQuery market_query(const OrderId& order, const std::string& provider) {
  wire::MarketQuery query;
  wire::MarketQuery::Id& id = *query.mutable_id();
  id.set_owner(order.owner);
  id.set_dseq(order.number.dseq);
  id.set_gseq(order.number.gseq);
  id.set_oseq(order.number.oseq);
  id.set_provider(provider);
  return query;
}

wire::ProviderQuery provider_query(const std::string& provider) {
  wire::ProviderQuery query;
  query.set_address(provider);
  return query;
}

template <typename Message>
Message query_answer(std::string_view path, std::string_view body,
                     std::size_t max_bytes = kMaxRecordBytes) {
  using enum RpcError::Kind;
  const text::Value answer = parse_answer(body);
  const text::Field response = text::Field(answer)["result"]["response"];
  if (!response) response.fail("is missing");
  if (const std::int64_t code = response["code"] ? response["code"].integer() : 0; code != 0) {
    if (code == kKeyNotFound) throw RpcError(NotFound, fmt::format("{} found nothing", path));
    if (code == kUnknownRequest) {
      throw RpcError(
          UnknownVersion,
          fmt::format("it does not serve {}, so if the network was upgraded, upgrade bidgate",
                      path));
    }
    throw RpcError(Other, fmt::format("{} failed with code {}", path, code));
  }
  const text::Field value = response["value"];
  const std::string bytes = value ? value.parse(text::base64_decode) : "";
  if (bytes.size() > max_bytes) value.fail(fmt::format("is over {} MiB", max_bytes >> 20));
  return decode<Message>(bytes);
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
