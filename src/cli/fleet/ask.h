#pragma once

// Whom a command asks, and how.

#include <optional>
#include <string>
#include <vector>

#include "bidgate/cli/commands.h"
#include "bidgate/model/time.h"
#include "bidgate/net/client.h"
#include "bidgate/net/url.h"
#include "bidgate/text/value.h"

namespace bidgate::cli {

// Whom a command asks. With none of the first three, it is its own daemon: see own_daemon.h.
struct ProviderOptions {
  std::vector<std::string> urls;
  std::string file;    // A URL on each line, and optionally that provider's token.
  std::string config;  // A daemon's config, for its address and token.
  std::string token;   // Either of these is for the one URL that there is.
  std::string token_file;
  std::string timeout = "10s";  // For each provider. They are all asked at once.
};

struct Provider {
  net::Url url;
  std::string token;         // Only ever one that was given for this URL.
  std::string why_no_token;  // Follows the error of a 401.

  std::string name() const { return url.target == "/" ? url.origin() : url.str(); }
};

// At least one. Both throw InputError.
std::vector<Provider> list_providers(const ProviderOptions& options);
Duration timeout_of(const ProviderOptions& options);

struct Question {
  std::string path;
  std::string body;          // With one, it is a POST.
  std::string expected_key;  // Tells bidgate's answer from any other JSON.
  Duration timeout;
  bool or_status = false;  // Fetch the provider's own /status if no bidgate answers.
  std::size_t max_bytes = std::size_t{8} << 20;
};

// Exactly one of the three is set. All of it is a stranger's text.
struct Reply {
  std::optional<text::Value> answer;
  std::optional<std::string> status;
  std::string error;
};

// Why an answer is not ok(), with any cause that bidgate gave.
std::string error_of(const net::Fetched& fetched, const Provider& asked);

// Asks them all at once, and gives a reply for each, in their order.
std::vector<Reply> ask(const std::vector<Provider>& providers, const Question& question);

struct DaemonQuestion {
  std::string path;
  std::string expected_key;
  std::string if_not_found;  // Follows the error of a 404.
};

// The answer of the daemon that find_daemon() names. Throws InputError if there is none.
text::Value ask_daemon(const ProviderOptions& options, const DaemonQuestion& question);

}  // namespace bidgate::cli
