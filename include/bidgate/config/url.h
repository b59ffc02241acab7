#pragma once

#include <string>
#include <string_view>

namespace bidgate::config {

// The trimmed text. Throws InputError, without quoting it, unless it is an http or https URL.
std::string parse_url(std::string_view text);

// Also takes tcp://, which Cosmos's tools write for http://.
std::string parse_rpc_url(std::string_view text);

// Whether its host is whichever machine, or pod, uses it.
bool names_own_machine(std::string_view url);

struct UrlAndLogin {
  std::string url;
  std::string login;  // "user:password", decoded, or empty.
};

// Of a URL that parse_url accepted.
UrlAndLogin split_login(std::string_view url);

// For printing: a password, and any query value whose name suggests a credential, are hidden.
std::string redacted_url(std::string_view url);
// Also hides any long part of the path, which is where hosted nodes put their key.
std::string redacted_rpc_url(std::string_view url);

}  // namespace bidgate::config
