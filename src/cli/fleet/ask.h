#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/text/value.h"
#include "provider_list.h"

namespace bidgate::cli {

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

// Asks them all at once, and gives a reply for each, in their order.
std::vector<Reply> ask(const std::vector<Provider>& providers, const Question& question);

struct DaemonQuestion {
  std::string path;
  std::string expected_key;
  std::string if_several = "this is for one daemon: give one --url";
  std::string if_not_found;  // Follows the error of a 404.
};

// The answer of the one daemon that the options name. Throws InputError if there is none.
text::Value ask_daemon(const ProviderOptions& options, const DaemonQuestion& question);

}  // namespace bidgate::cli
