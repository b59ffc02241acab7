#pragma once

#include <string>
#include <string_view>

#include "bidgate/model/input_error.h"
#include "bidgate/net/url.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {

// The period of a report's "since=7d". Throws InputError for any other query.
inline Duration since_in(std::string_view query, Duration usual) {
  Duration period = usual;
  for (const auto& [name, value] : net::parse_query(query)) {
    if (name != "since") {
      throw InputError(text::in_quotes(name) + " is unknown: there is only since");
    }
    try {
      period = text::parse_duration(value);
    } catch (const InputError& error) {
      throw InputError(std::string("since: ") + error.what());
    }
  }
  return period;
}

}  // namespace bidgate::daemon
