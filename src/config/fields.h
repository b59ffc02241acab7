#pragma once

// Finding the way in a config's YAML. A path is keys with dots between them.

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/text/field.h"

namespace bidgate::config {

using text::Field;

inline constexpr std::int64_t kMaxOvercommitPercent = 10'000;
inline constexpr std::size_t kMaxTextBytes = 4096;

struct Origin {
  std::string folder;  // Where relative paths start.
  bool read_secrets = false;
};

std::string join_keys(std::string_view section, std::string_view key);
Field field_at(Field map, std::string_view path);

// Refuses any other key, at every depth. It guesses what was meant, or says where the key belongs.
void allow_paths(const Field& map, const std::vector<std::string>& paths);

// Whether the key is there. One with no value is refused: falling back on a default would hide a
// price or a limit that its author forgot to fill in.
bool has_value(const Field& field);

// Trimmed, or empty if it is absent. Control characters are refused.
std::string read_text(const Field& field);

// Calls `parser` on a member's key, and adds the line to its InputError.
auto parse_key(const Field& member, auto parser) {
  try {
    return parser(member.key());
  } catch (const InputError& error) {
    member.fail(error.what());
  }
}

}  // namespace bidgate::config
