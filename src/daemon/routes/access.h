#pragma once

#include <optional>
#include <string_view>

#include "bidgate/net/http.h"

namespace bidgate::daemon {

// The 401 or 403 for a request that the main listener may not serve.
//
// With a token, /v1/ needs it. With none, only this machine may ask, and a web page that its
// browser has open does not count as this machine.
std::optional<net::Response> refuse_access(const net::Request& request, std::string_view token);

}  // namespace bidgate::daemon
