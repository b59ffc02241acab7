#pragma once

#include <string>

#include "bidgate/api/decision.h"
#include "bidgate/net/http.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::api {

// Writes a decision's members into an object that the caller has opened.
void write_decision(text::JsonWriter& json, const Order& order, const policy::Decision& decision,
                    const policy::ClusterView* view);

inline std::string describe_reasons(const policy::Decision& decision) {
  return describe(reasons_of(decision.reasons));
}

// The X-Akash-Owner header, or empty. Throws InputError if it cannot be an address.
std::string owner_of(const net::Request& request);

using text::format_time;

}  // namespace bidgate::api
