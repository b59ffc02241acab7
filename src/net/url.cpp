#include "bidgate/net/url.h"

#include <arpa/inet.h>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/parse_query.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>

#include "bidgate/model/input_error.h"
#include "bidgate/net/http.h"
#include "bidgate/text/strings.h"

namespace bidgate::net {
namespace {

namespace urls = boost::urls;

std::uint16_t default_port(bool tls) {
  return tls ? 443 : 80;
}

template <typename Text>
std::string copy_of(const Text& text) {
  return {text.data(), text.size()};
}

// The messages do not quote the URL, whose path or query may hold a secret.
Url from_boost(const urls::url_view_base& parsed) {
  Url url;
  url.tls = parsed.scheme_id() == urls::scheme::https;
  if (!url.tls && parsed.scheme_id() != urls::scheme::http) {
    throw InputError("a URL must start with http:// or https://");
  }
  if (parsed.has_userinfo()) throw InputError("a URL may not hold a user or a password");
  url.host = text::lower(copy_of(parsed.encoded_host_address()));
  if (url.host.empty()) throw InputError("the URL has no host");
  url.port = parsed.port().empty() ? default_port(url.tls) : parsed.port_number();
  if (url.port == 0) throw InputError("the URL's port must be from 1 to 65535");
  if (!parsed.encoded_path().empty()) url.target = copy_of(parsed.encoded_path());
  if (parsed.has_query()) url.target += '?' + copy_of(parsed.encoded_query());
  return url;
}

}  // namespace

std::string Url::authority() const {
  const std::string name = host.find(':') == std::string::npos ? host : '[' + host + ']';
  return port == default_port(tls) ? name : name + ':' + std::to_string(port);
}

std::string Url::origin() const {
  return (tls ? "https://" : "http://") + authority();
}

Url Url::under(std::string_view rest) const {
  Url url = *this;
  url.target = target.substr(0, target.find('?'));
  while (url.target.ends_with('/')) url.target.pop_back();
  url.target += rest;
  return url;
}

Url parse_url(std::string_view text) {
  const auto parsed = urls::parse_uri({text.data(), text.size()});
  if (!parsed) throw InputError("not a URL such as http://host:port/path");
  return from_boost(*parsed);
}

Url resolve_url(const Url& base, std::string_view reference) {
  const std::string base_text = base.str();
  const auto from = urls::parse_uri(base_text);
  const auto to = urls::parse_uri_reference({reference.data(), reference.size()});
  urls::url resolved;
  if (!from || !to || !urls::resolve(*from, *to, resolved)) throw InputError("not a URL");
  return from_boost(resolved);
}

Query parse_query(std::string_view query) {
  Query values;
  if (query.empty()) return values;
  const auto params = urls::parse_query({query.data(), query.size()});
  if (!params) throw InputError("the query has a character that must be percent-encoded");
  urls::encoding_opts as_forms_do;
  as_forms_do.space_as_plus = true;
  for (const auto& param : *params) {
    const std::string name = param.key.decode(as_forms_do);
    if (name.empty()) continue;
    if (!values.emplace(name, param.value.decode(as_forms_do)).second) {
      throw InputError(text::in_quotes(name) + " is in the query twice");
    }
  }
  return values;
}

std::string percent_encode(std::string_view text) {
  return urls::encode({text.data(), text.size()}, urls::unreserved_chars);
}

bool is_loopback(std::string_view host) {
  const std::string name(host);
  in_addr v4{};
  if (inet_pton(AF_INET, name.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr v6{};
  if (inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return equal_ignoring_case(host, "localhost");
}

}  // namespace bidgate::net
