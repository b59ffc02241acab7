#include "abci.h"

#include <fmt/format.h>

#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "node.h"

namespace bidgate::akash {
namespace {

// The Cosmos SDK's codes.
constexpr std::int64_t kUnknownRequest = 6;
constexpr std::int64_t kKeyNotFound = 22;

}  // namespace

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

QueryValue query_value(std::string_view path, std::string_view body, std::size_t max_bytes) {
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
  std::string bytes = value ? value.parse(text::base64_decode) : "";
  if (bytes.size() > max_bytes) value.fail(fmt::format("is over {} MiB", max_bytes >> 20));
  return {std::move(bytes), response["height"] ? response["height"].integer(0, kMaxHeight) : 0};
}

}  // namespace bidgate::akash
