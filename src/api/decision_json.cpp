#include "bidgate/api/decision_json.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/akash/order_json.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "codec.h"

namespace bidgate::api {

void write_decision(text::JsonWriter& json, const Order& order, const policy::Decision& decision,
                    const policy::ClusterView* view) {
  write_member(json, {}, Flat(decision_of(order, decision, view)));
}

std::string owner_of(const net::Request& request) {
  const std::string_view owner = request.headers.get("X-Akash-Owner");
  if (owner.size() > akash::kMaxNameBytes ||
      !std::ranges::all_of(owner, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw InputError(fmt::format(
        "X-Akash-Owner: must be an address, of at most {} ASCII characters", akash::kMaxNameBytes));
  }
  return text::normal_address(owner);
}

}  // namespace bidgate::api
