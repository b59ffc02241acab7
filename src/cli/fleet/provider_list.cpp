#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "ask.h"
#include "bidgate/config/config.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::cli {
namespace {

constexpr std::size_t kMaxProviders = 10'000;

std::string from_environment(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

// A bare "host:port" is HTTPS, unless it is this machine.
net::Url url_of(const std::string& address) {
  // Both are legal in a host's name, so what follows them would be sent to the name servers.
  if (address.find_first_of(",;") != std::string::npos) {
    throw InputError("a URL has no comma or semicolon: put a space between it and what follows");
  }
  if (address.find("://") != std::string::npos) return net::parse_url(address);
  const net::Url plain = net::parse_url("http://" + address);
  return net::is_loopback(plain.host) ? plain : net::parse_url("https://" + address);
}

std::string checked_token(std::string_view raw) {
  return text::token_in(raw, "a token is one word of ASCII characters");
}

std::vector<Provider> parse_list(std::string_view list) {
  if (list.find('\0') != std::string_view::npos) throw InputError("must be text in UTF-8");
  std::vector<Provider> providers;
  int number = 0;
  const char line_end = list.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (const std::string_view line : text::split(text::without_byte_order_mark(list), line_end)) {
    ++number;
    std::istringstream stream{std::string(line)};
    std::vector<std::string> words;
    for (std::string word; stream >> word && !word.starts_with('#');) words.push_back(word);
    if (words.empty()) continue;
    try {
      // A second URL taken for a token would never be asked, and nobody would know.
      if (words.size() > 2 || (words.size() == 2 && words[1].find(':') != std::string::npos)) {
        throw InputError("a line holds one URL, and optionally that provider's token");
      }
      providers.push_back({url_of(words[0]), words.size() == 2 ? checked_token(words[1]) : ""});
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (providers.empty()) throw InputError("names no provider");
  return providers;
}

Provider daemon_of(const std::string& config_file) {
  const config::Server server = config::load_config(config_file).server;
  config::ListenAddress address = server.listen;
  if (address.host == "0.0.0.0") address.host = "127.0.0.1";
  if (address.host == "::") address.host = "::1";
  return {net::parse_url("http://" + address.str()), server.token};
}

}  // namespace

std::vector<Provider> list_providers(const ProviderOptions& options, EnvironmentToken use) {
  std::vector<Provider> providers;
  if (!options.file.empty()) providers = text::parse_file(options.file, parse_list);
  for (const std::string& url : options.urls) providers.push_back({url_of(url)});
  if (!options.config.empty()) providers.push_back(daemon_of(options.config));
  const net::Url own = url_of(from_environment("BIDGATE_URL", "http://127.0.0.1:8480"));
  if (providers.empty()) providers.push_back({own});
  if (providers.size() > kMaxProviders) {
    throw InputError(fmt::format("at most {} providers can be asked at once", kMaxProviders));
  }

  if (!options.token.empty() || !options.token_file.empty()) {
    if (providers.size() > 1) {
      throw InputError(
          "a token is for one provider. For several, use --providers FILE, with each token after "
          "its URL");
    }
    providers[0].token = options.token.empty() ? text::parse_file(options.token_file, checked_token)
                                               : checked_token(options.token);
  }
  for (Provider& provider : providers) {
    if (provider.token.empty() && (use == EnvironmentToken::ForAnyUrl || provider.url == own)) {
      provider.token = checked_token(from_environment("BIDGATE_TOKEN", ""));
    }
  }
  return providers;
}

Duration timeout_of(const ProviderOptions& options) {
  const bool bare = options.timeout.find_first_not_of("0123456789.") == std::string::npos;
  const Duration timeout =
      parse_flag("--timeout", options.timeout + (bare ? "s" : ""), text::parse_duration);
  if (timeout == Duration::zero()) throw InputError("--timeout: must be more than 0");
  return timeout;
}

}  // namespace bidgate::cli
