#pragma once

// What the readers of the config's sections share.

#include <array>
#include <initializer_list>
#include <span>
#include <string_view>

#include "bidgate/model/resources.h"
#include "bidgate/text/field.h"

namespace bidgate::config {

using text::Field;

// The names of each enum's values, in its order.
using Names = std::span<const std::string_view>;
inline constexpr std::array<std::string_view, 4> kLogLevels{"debug", "info", "warn", "error"};
inline constexpr std::array<std::string_view, 3> kOrderKinds{"all", "cpu_only", "gpu"};
inline constexpr std::array<std::string_view, 5> kMeasures{"cpu", "memory", "ephemeral_storage",
                                                           "persistent_storage", "gpu"};

template <typename Enum>
std::string_view name_in(Names names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

// Field::only, which also says where a key belongs if it is at the wrong depth.
void allow_keys(const Field& map, Names keys);
inline void allow_keys(const Field& map, std::initializer_list<std::string_view> keys) {
  allow_keys(map, Names(keys.begin(), keys.size()));
}

// Whether the key is there. One with no value is refused: falling back on a default would hide a
// price or a limit that its author forgot to fill in.
bool has_value(const Field& field);

// Whether a section has any key.
bool has_keys(const Field& section);

// Trimmed, or empty if it is absent. Control characters are refused.
std::string read_text(const Field& field);

// Sets `target` if the key is there.
template <typename Target, typename Parser>
void read_into(Target& target, const Field& field, Parser parser) {
  if (has_value(field)) target = field.parse(parser);
}

// The members of a map whose keys name resources.
std::vector<std::pair<Resource, Field>> by_resource(const Field& map,
                                                    std::span<const Resource> allowed,
                                                    std::string_view other_key = {});

// Calls `parser` on a member's key, and adds the line to its InputError.
template <typename Parser>
auto parse_key(const Field& member, Parser parser) {
  try {
    return parser(member.key());
  } catch (const InputError& error) {
    member.fail(error.what());
  }
}

// For a map in which different spellings of a key, such as H100 and h100, can mean the same `name`.
template <typename Map>
void add_once(Map& map, const Field& member, const std::string& name,
              typename Map::mapped_type value) {
  if (!map.emplace(name, std::move(value)).second)
    member.fail("duplicate key: another one also means " + name);
}

}  // namespace bidgate::config
