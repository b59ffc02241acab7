#pragma once

// The text of the hook: scripts/price_script.sh, filled in, with the script that it replaced.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bidgate::setup {

// The hook ends up in a ConfigMap, which holds 1 MiB.
inline constexpr std::size_t kMaxOldScriptBytes = std::size_t{512} << 10;

// The two differ in more than base64, since the provider's chart mends line ends.
struct OldScript {
  std::string text;        // As it was in the ConfigMap.
  std::string helm_value;  // As it was in `bidpricescript`.

  bool operator==(const OldScript&) const = default;
};

struct Hook {
  std::string url;
  std::string token;
  std::optional<OldScript> old;
  bool falls_back = false;  // Otherwise the old script is only kept.

  bool operator==(const Hook&) const = default;
};

// Throws InputError if the old script is empty, is not text, or is itself a hook.
std::string write_hook(const Hook& hook);

// Nothing if the script is not a hook of this or an earlier release.
std::optional<Hook> read_hook(std::string_view script);

// Likewise for a value of `bidpricescript`.
std::optional<Hook> hook_in_value(std::string_view helm_value);

// It keeps the value only if that is the same script.
OldScript old_script(std::string text, std::string_view helm_value = {});

// A script as someone saved it, or its base64. Throws as write_hook() does.
OldScript read_old_script(const std::string& path);

}  // namespace bidgate::setup
