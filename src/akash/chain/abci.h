#pragma once

// What all queries of the chain's state share.

#include <cstdint>
#include <string>
#include <string_view>

#include "bidgate/model/order_id.h"
#include "messages.pb.h"

namespace bidgate::akash {

std::string query_request(std::string_view path, const google::protobuf::MessageLite& query);

// With no provider, it names the order itself.
wire::MarketQuery market_query(const OrderId& order, const std::string& provider);

struct QueryValue {
  std::string bytes;
  std::int64_t height = 0;  // Of the state that was read, or 0 if the node does not say.
};

QueryValue query_value(std::string_view path, std::string_view body, std::size_t max_bytes);

}  // namespace bidgate::akash
