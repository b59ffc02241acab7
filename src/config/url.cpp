#include "bidgate/config/url.h"

#include <algorithm>
#include <array>
#include <boost/url/parse.hpp>
#include <utility>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kHidden = "REDACTED";

bool suggests_credential(std::string_view name) {
  constexpr std::array kWords{"key", "token", "secret", "sig", "pass", "auth", "credential"};
  const std::string word = text::lower(name);
  return std::ranges::any_of(kWords,
                             [&](const char* part) { return word.find(part) != word.npos; });
}

}  // namespace

std::string parse_url(std::string_view text) {
  std::string url(text::trim(text));
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    throw InputError("must be a URL that starts with http:// or https://");
  }
  const auto parsed = boost::urls::parse_uri(url);
  if (!parsed || parsed->encoded_host().empty()) {
    throw InputError("is not a valid URL: it needs a host, and a space must be written as %20");
  }
  if (parsed->has_port() && parsed->port_number() == 0) {
    throw InputError("is not a valid URL: its port must be between 1 and 65535");
  }
  return url;
}

std::string parse_rpc_url(std::string_view text) {
  std::string url(text::trim(text));
  if (url.starts_with("tcp://")) url.replace(0, 3, "http");
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    throw InputError(std::string(url.find("://") == url.npos ? "has no scheme, and " : "") +
                     "must be a URL that starts with http://, https:// or tcp://");
  }
  url = parse_url(url);
  if (boost::urls::parse_uri(url)->encoded_host().find('$') != url.npos) {
    throw InputError("has a shell variable for its host, which nothing will fill in");
  }
  return url;
}

bool names_own_machine(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  if (!parsed) return false;
  const std::string host = text::lower(parsed->host());
  return host == "localhost" || host == "0.0.0.0" || host == "[::]" ||
         parsed->host_ipv4_address().is_loopback() || parsed->host_ipv6_address().is_loopback();
}

UrlAndLogin split_login(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  UrlAndLogin parts{std::string(url)};
  if (parsed && parsed->has_userinfo()) {
    parts.login = parsed->user() + ":" + parsed->password();
    parts.url.erase(url.find("//") + 2, parsed->encoded_userinfo().size() + 1);
  }
  return parts;
}

std::string redacted_url(std::string_view url) {
  const std::size_t query = url.find('?');
  std::string shown(url.substr(0, query));
  const std::size_t host = shown.find("//") + 2;
  if (const std::size_t at = shown.find('@'); at < shown.find('/', host)) {
    shown.replace(host, at - host, kHidden);
  }
  if (query == std::string_view::npos) return shown;

  char separator = '?';
  for (const std::string_view parameter : text::split(url.substr(query + 1), '&')) {
    const std::size_t equals = parameter.find('=');
    shown += std::exchange(separator, '&');
    if (equals != std::string_view::npos && suggests_credential(parameter.substr(0, equals))) {
      shown.append(parameter.substr(0, equals + 1)).append(kHidden);
    } else {
      shown += parameter;
    }
  }
  return shown;
}

std::string redacted_rpc_url(std::string_view url) {
  constexpr std::size_t kShortestKey = 16;
  std::string shown = redacted_url(url);
  std::size_t slash = shown.find('/', shown.find("//") + 2);
  for (; slash < shown.find('?'); slash = shown.find('/', slash + 1)) {
    const std::size_t size =
        std::min(shown.find_first_of("/?", slash + 1), shown.size()) - slash - 1;
    if (size >= kShortestKey) shown.replace(slash + 1, size, kHidden);
  }
  return shown;
}

}  // namespace bidgate::config
