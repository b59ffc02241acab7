#pragma once

// What is done with the rows of table.h: each function here visits those of one struct.

#include <algorithm>
#include <functional>

#include "checks.h"
#include "fields.h"
#include "outline.h"

namespace bidgate::config {

template <typename>
struct Trait {};

inline constexpr Trait<struct Required> kRequired;
inline constexpr Trait<struct Restart> kRestart;      // A running daemon keeps the old value.
inline constexpr Trait<struct Decides> kDecides;      // It is journalled, as all of Settings is.
inline constexpr Trait<struct OffAtZero> kOffAtZero;  // Zero, or empty, is not written.
inline constexpr Trait<struct OneHome> kOneHome;      // If it strays, the error names its place.
inline constexpr Trait<struct ReadLast> kReadLast;    // It needs later rows, or opens a file.
inline constexpr Trait<struct WrittenLast> kWrittenLast;  // Of its section.

constexpr bool has(auto trait, auto... traits) {
  return (std::same_as<decltype(trait), decltype(traits)> || ...);
}

// Such as "holds.ttl". Rows that several sections share give it in two parts.
struct Key {
  constexpr Key(const char* path) : name(path) {}
  constexpr Key(std::string_view under, std::string_view last) : section(under), name(last) {}

  std::string path() const { return join_keys(section, name); }

  std::string_view section;
  std::string_view name;
};

inline constexpr Key kNoKey{""};  // For a member that the file does not set.

// The kind of a single value, which is only read if its key is there or is required.
// Any other kind has `read(field, member, origin)` and `write(outline, member)`.
template <typename Parse, typename Spell>
struct Scalar {
  Parse parse;  // From a Field.
  Spell spell;
};

template <typename Kind>
concept IsScalar = requires(Kind kind) { kind.parse; };

void read_value(const auto& kind, const Field& field, auto& member, const Origin& origin) {
  if constexpr (IsScalar<decltype(kind)>) {
    member = std::invoke(kind.parse, field);
  } else {
    kind.read(field, member, origin);
  }
}

void write_value(const auto& kind, Outline& out, const auto& member) {
  if constexpr (requires { member.has_value(); }) {
    if (member) write_value(kind, out, *member);
  } else if constexpr (IsScalar<decltype(kind)>) {
    out.set(std::invoke(kind.spell, member));
  } else {
    kind.write(out, member);
  }
}

// Converts to anything but a plain struct, so between braces each one sets one innermost member.
struct Innermost {
  template <typename Member>
    requires(!std::is_aggregate_v<Member>)
  operator Member() const;
};

template <typename Type, typename... Counted>
constexpr std::size_t count_members() {
  if constexpr (!std::is_aggregate_v<Type>) {
    return 1;
  } else if constexpr (requires { Type{Counted{}..., Innermost{}}; }) {
    return count_members<Type, Counted..., Innermost>();
  }
  return sizeof...(Counted);
}

template <typename Struct>
consteval std::size_t count_members_with_rows() {
  // A Struct cannot be made at compile time, but the addresses of its members can be compared.
  union Unmade {
    constexpr ~Unmade() {}
    char nothing;
    Struct value;
  } unmade{};
  std::vector<const void*> seen;
  std::size_t count = 0;
  rows(unmade.value, [&]<typename Member>(Key, Member& member, auto...) {
    if (std::ranges::count(seen, &member) == 0) count += count_members<Member>();
    seen.push_back(&member);
  });
  return count;
}

std::vector<std::string> paths_of(auto& value) {
  std::vector<std::string> paths;
  rows(value, [&](Key key, auto&, const auto& kind, auto...) {
    if constexpr (requires { kind.resources; }) {
      for (const Resource one : kind.resources)
        paths.push_back(join_keys(key.path(), name_of(one)));
    } else if (!key.name.empty()) {
      paths.push_back(key.path());
    }
  });
  return paths;
}

template <typename Struct>
void read_rows(const Field& map, Struct& value, const Origin& origin) {
  static_assert(count_members_with_rows<Struct>() >= count_members<Struct>(),
                "a member has no row in table.h");
  allow_paths(map, paths_of(value));
  for (const bool last : {false, true}) {
    rows(value, [&](Key key, auto& member, const auto& kind, auto... traits) {
      if (last != has(kReadLast, traits...)) return;
      const Field field = field_at(map, key.path());
      const bool optional = IsScalar<decltype(kind)> && !has(kRequired, traits...);
      if (!optional || has_value(field)) read_value(kind, field, member, origin);
    });
  }
  settle(map, value);
}

template <typename Member>
bool is_zero(const Member& member) {
  if constexpr (std::ranges::range<Member>) {
    return member.empty();
  } else if constexpr (std::same_as<Member, policy::Portion>) {
    return member.value == 0;
  } else {
    return member == Member{};
  }
}

// With `wanted`, only some rows.
void write_rows(Outline& map, auto& value,
                const std::function<bool(const void* member, bool decides)>& wanted = {}) {
  for (const bool last : {false, true}) {
    rows(value, [&](Key key, auto& member, const auto& kind, auto... traits) {
      if (wanted && !wanted(&member, has(kDecides, traits...))) return;
      if constexpr (has(kOffAtZero, traits...)) {
        if (is_zero(member)) return;
      }
      const std::string path = key.path();
      map.at(path.substr(0, path.find('.')));  // The section keeps its place either way.
      if (last == has(kWrittenLast, traits...)) write_value(kind, map.at(path), member);
    });
  }
}

}  // namespace bidgate::config
