#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace bidgate::net {

struct Url {
  bool tls = false;
  std::string host;          // An IPv6 address has no brackets.
  std::uint16_t port = 80;   // The scheme's own if none was given.
  std::string target = "/";  // The path and query, percent-encoded.

  // "host:port" as in a Host header, without the scheme's own port.
  std::string authority() const;
  // "https://host:port". Unlike the target, it cannot hold a secret, so messages may quote it.
  std::string origin() const;
  std::string str() const { return origin() + target; }
  // With `rest`, such as "/v1/check?x=1", added to this URL's path, and its query dropped.
  Url under(std::string_view rest) const;

  bool operator==(const Url&) const = default;
};

// Throws InputError unless it is an http or https URL with a host, and no user or password.
Url parse_url(std::string_view text);

// Where a Location header leads. Throws as parse_url() does.
Url resolve_url(const Url& base, std::string_view reference);

using Query = std::map<std::string, std::string, std::less<>>;

// Decodes "a=1&b=x%20y". Throws InputError for a bad escape or a repeated name.
Query parse_query(std::string_view query);

// Makes any text safe as one path segment or query value.
std::string percent_encode(std::string_view text);

// "localhost", 127.0.0.0/8 or ::1.
bool is_loopback(std::string_view host);

}  // namespace bidgate::net
