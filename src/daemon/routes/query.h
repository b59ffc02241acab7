#pragma once

// What the routes of reports share.

#include <initializer_list>
#include <string_view>

#include "bidgate/api/json.h"
#include "bidgate/daemon/context.h"
#include "bidgate/text/field.h"

namespace bidgate::daemon {

// A map of strings. Throws InputError for a name that is not `known`.
text::Value parameters_in(std::string_view query, std::initializer_list<std::string_view> known);

// The period of "since=7d". The longest is all time.
Duration period_in(const text::Value& parameters, Duration usual = Duration::max());
Time start_of(Duration period, Time now);

// The answer while there are no stories to read.
net::Response no_chain(const Context& context);

inline net::Response no_journal() {
  return net::problem(404, "there is no journal: set journal.path");
}

net::Response json_of(const auto& document) {
  return net::json_response(api::to_json(document) + '\n');
}

}  // namespace bidgate::daemon
