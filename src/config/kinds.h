#pragma once

// The kinds of value that any key can have, each with how it is read and how it is written.

#include <fmt/core.h>

#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "rows.h"

namespace bidgate::config {

// `parse` takes the text, and its InputError gains the line and the key.
constexpr auto parsed(auto parse, auto spell) {
  return Scalar{[=](const Field& field) { return field.parse(parse); }, spell};
}

// `names` is in the enum's order.
template <typename Enum>
constexpr auto choice(std::span<const std::string_view> names) {
  return Scalar{[=](const Field& field) { return static_cast<Enum>(field.one_of(names)); },
                [=](Enum value) { return names[static_cast<std::size_t>(value)]; }};
}

inline constexpr Scalar kFlag{&Field::boolean, [](bool on) { return on ? "true" : "false"; }};

constexpr auto count(std::int64_t least, std::int64_t most) {
  return Scalar{[=](const Field& field) { return field.integer(least, most); },
                [](std::int64_t number) { return std::to_string(number); }};
}

constexpr auto decimal_up_to(std::int64_t most) {
  const auto parse = [=](const Field& field) {
    if (field.decimal() <= Decimal(most)) return field.decimal();
    field.fail(fmt::format("is too large: the most is {}", most));
  };
  return Scalar{parse, &Decimal::str};
}

constexpr auto time_between(Duration least, Duration most) {
  const auto parse = [=](std::string_view text) {
    const Duration time = text::parse_duration(text);
    if (time >= least && time <= most) return time;
    throw InputError(fmt::format("must be between {} and {}, not {}", text::exact_duration(least),
                                 text::exact_duration(most), text::exact_duration(time)));
  };
  return parsed(parse, text::exact_duration);
}

constexpr auto size_from(std::int64_t least_bytes, std::string_view in_words) {
  const auto parse = [=](std::string_view text) {
    if (const std::int64_t bytes = text::parse_bytes(text); bytes >= least_bytes) return bytes;
    throw InputError(fmt::format("must be at least {}", in_words));
  };
  return parsed(parse, text::exact_bytes);
}

struct NotRead {
  void read(const Field&, auto&, const Origin&) const {}
  void write(Outline&, const auto&) const {}
};

// A struct with rows of its own.
struct Table {
  void read(const Field& map, auto& value, const Origin& origin) const {
    read_rows(map, value, origin);
  }
  void write(Outline& map, auto value) const { write_rows(map, value); }
};

// A Table that any one key turns on.
struct Section : Table {
  void read(const Field& map, auto& section, const Origin& origin) const {
    if (!map.members().empty()) read_rows(map, section.emplace(), origin);
  }
};

template <typename Kind>
struct List {
  Kind kind;

  template <typename Items>
  void read(const Field& list, Items& items, const Origin& origin) const {
    if (!items.empty() && has_value(list)) items.clear();  // The default.
    for (const Field& field : list.items()) {
      typename Items::value_type item;
      read_value(kind, field, item, origin);
      items.insert(items.end(), std::move(item));
    }
  }
  void write(Outline& list, const auto& items) const {
    if (items.empty()) list.set_empty_list();
    for (const auto& item : items) write_value(kind, list.add_item(), item);
  }
};

// A map whose keys are the admin's own. An entry of the default stays unless it is named.
template <typename Kind, typename Expect = void (*)(const Field&)>
struct ByName {
  std::string (*parse_name)(std::string_view);
  Kind kind;
  Expect expect = [](const Field&) {};  // Refuses a likely slip, in better words.

  template <typename Map>
  void read(const Field& map, Map& entries, const Origin& origin) const {
    expect(map);
    Map named;
    for (const Field& member : map.members()) {
      // Different spellings, such as H100 and h100, can mean the same.
      const auto [entry, is_new] = named.try_emplace(parse_key(member, parse_name));
      read_value(kind, member, entry->second, origin);
      if (!is_new) member.fail("duplicate key: another one also means " + entry->first);
    }
    named.merge(entries);
    entries = std::move(named);
  }
  void write(Outline& map, const auto& entries) const {
    for (const auto& [name, value] : entries) write_value(kind, map.add(name), value);
  }
};

// A List or a ByName that is counted before it is read, since an entry can be far larger than its
// text: each contract copies the price list.
template <typename Kind>
struct AtMost {
  std::size_t most;
  std::string_view of_what;
  Kind kind;

  void read(const Field& field, auto& entries, const Origin& origin) const {
    if (field.value().items.size() + field.value().members.size() > most) {
      field.fail(text::trim(fmt::format("has more than {} {}", most, of_what)));
    }
    kind.read(field, entries, origin);
  }
  void write(Outline& out, const auto& entries) const { kind.write(out, entries); }
};

// A key for each of these resources, in a Resources or a map.
template <typename KindOf>
struct PerResource {
  std::span<const Resource> resources;
  KindOf kind_of;

  void read(const Field& map, auto& values, const Origin& origin) const {
    for (const Resource one : resources) {
      const Field field = map[name_of(one)];
      if (has_value(field)) read_value(kind_of(one), field, values[one], origin);
    }
  }
  void write(Outline& map, const Resources& amounts) const {
    for (const Resource one : resources) {
      if (amounts[one] != 0) write_value(kind_of(one), map[name_of(one)], amounts[one]);
    }
  }
  void write(Outline& map, const auto& values) const {
    for (const auto& [one, value] : values) write_value(kind_of(one), map[name_of(one)], value);
  }
};

}  // namespace bidgate::config
