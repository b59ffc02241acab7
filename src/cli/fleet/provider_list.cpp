#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "ask.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "own_daemon.h"

namespace bidgate::cli {
namespace {

constexpr std::size_t kMaxProviders = 10'000;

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
      providers.push_back(
          {parse_address(words[0]), words.size() == 2 ? parse_token(words[1]) : ""});
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (providers.empty()) throw InputError("names no provider");
  return providers;
}

}  // namespace

std::vector<Provider> list_providers(const ProviderOptions& options) {
  std::vector<Provider> providers;
  if (!options.file.empty()) providers = text::parse_file(options.file, parse_list);
  for (const std::string& url : options.urls) providers.push_back({parse_address(url)});
  const OwnDaemon own(options);
  if (providers.empty() || !options.config.empty()) providers.push_back({own.url()});
  if (providers.size() > kMaxProviders) {
    throw InputError(fmt::format("at most {} providers can be asked at once", kMaxProviders));
  }

  if (const std::optional<std::string> token = token_in_flags(options)) {
    if (providers.size() > 1) {
      throw InputError(
          "a token is for one provider. For several, use --providers FILE, with each token after "
          "its URL");
    }
    providers[0].token = *token;
  }
  for (Provider& provider : providers) own.add_token(provider, /*said_to_be_own=*/false);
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
