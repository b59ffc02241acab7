#pragma once

#include <string>

#include "bidgate/model/order.h"
#include "bidgate/model/time.h"
#include "bidgate/net/http.h"
#include "bidgate/policy/decision.h"

namespace bidgate::text {
class JsonWriter;
}

namespace bidgate::api {

// Writes a decision's members into an object that the caller has opened: bid, price, denom,
// usd_per_month, reasons and placement. A decline has no price and no placement.
// Without a view, the placement is left out, so that no node is named.
void write_decision(text::JsonWriter& json, const Order& order, const policy::Decision& decision,
                    const policy::ClusterView* view);

// "gpu_reserve: 16 CPU would leave ...; ratio: ...", on one line.
std::string describe_reasons(const policy::Decision& decision);

// The X-Akash-Owner header, or empty. Throws InputError if it cannot be an address.
std::string owner_of(const net::Request& request);

// RFC 3339 in UTC, to the millisecond.
std::string format_time(Time time);

}  // namespace bidgate::api
