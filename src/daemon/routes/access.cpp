#include "access.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/akash/order_json.h"
#include "bidgate/net/url.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

net::Response unauthorized(std::string_view detail) {
  net::Response response = net::problem(401, detail);
  response.headers.add("WWW-Authenticate", "Bearer realm=\"bidgate\"");
  return response;
}

std::optional<net::Response> check_token(std::string_view authorization, std::string_view token) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!net::equal_ignoring_case(authorization.substr(0, kScheme.size()), kScheme)) {
    return unauthorized("this needs the token, as Authorization: Bearer TOKEN");
  }
  if (!net::matches_secret(text::trim(authorization.substr(kScheme.size())), token)) {
    return unauthorized("the token is wrong");
  }
  return std::nullopt;
}

std::string_view without_port(std::string_view host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.rfind(':'));
}

std::optional<net::Response> check_local(const net::Request& request) {
  // A reload can take the token away from a listener that stays open to the network.
  if (!net::is_loopback(request.peer)) {
    return net::problem(403, "with no server.token_file, only this machine may connect");
  }
  // A page can point a name of its own at 127.0.0.1, but its requests still carry that name.
  const auto host = request.headers.find("Host");
  if (host && !net::is_loopback(without_port(*host))) {
    return net::problem(403, "with no server.token_file, Host must be a loopback address");
  }
  const auto origin = request.headers.find("Origin");
  if (origin && !net::equal_ignoring_case(*origin, "http://" + std::string(host.value_or("")))) {
    return net::problem(403, "with no server.token_file, a foreign Origin is refused");
  }
  return std::nullopt;
}

}  // namespace

std::optional<net::Response> refuse_access(const net::Request& request, std::string_view token) {
  if (token.empty()) return check_local(request);
  if (!is_api(request)) return std::nullopt;
  return check_token(request.headers.get("Authorization"), token);
}

std::optional<net::Response> refuse_review(const net::Request& request, const std::string& secret) {
  const std::string path = secret.empty() ? "/mutate" : "/mutate/" + secret;
  if (net::matches_secret(request.path, path) && request.method == "POST") return std::nullopt;
  return net::problem(404, "there is nothing here");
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

}  // namespace bidgate::daemon
