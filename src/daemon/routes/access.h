#pragma once

// Who may ask. This is the only code that compares a token or a secret.

#include <optional>
#include <string>
#include <string_view>

#include "bidgate/net/http.h"

namespace bidgate::daemon {

inline bool is_api(const net::Request& request) {
  return request.path.starts_with("/v1/");
}

// The 401 or 403 for a request that the main listener may not serve.
//
// With a token, /v1/ needs it. With none, only this machine may ask, and a web page that its
// browser has open does not count as this machine.
std::optional<net::Response> refuse_access(const net::Request& request, std::string_view token);

// The 404 for a request that the webhook may not serve. The API server sends no header of ours, so
// the secret is in the path.
std::optional<net::Response> refuse_review(const net::Request& request, const std::string& secret);

// The X-Akash-Owner header, or empty. Throws InputError if it cannot be an address.
std::string owner_of(const net::Request& request);

}  // namespace bidgate::daemon
