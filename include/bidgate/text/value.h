#pragma once

// The tree that every YAML and JSON reader works on. Read it through a Field.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bidgate::text {

// Counted from 1. A line of 0 means that the value came from no text.
struct Position {
  int line = 0;
  int column = 0;
};

struct Member;

struct Value {
  // In YAML, a quoted scalar is a String. A plain one is a Bool if it is true or false, and a
  // Number if it is a decimal number.
  enum class Kind : std::uint8_t { Null, Bool, Number, String, List, Map };

  Kind kind = Kind::Null;
  Position position;
  std::string text;             // Of a Bool, Number or String. A number is as it was written.
  std::vector<Value> items;     // Of a List.
  std::vector<Member> members;  // Of a Map, in the order written. Keys are distinct.

  bool is_null() const { return kind == Kind::Null; }
  bool is_list() const { return kind == Kind::List; }
  bool is_map() const { return kind == Kind::Map; }
  bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }

  // Null if this is no map, or lacks the key. It looks at each member in turn.
  const Value* find(std::string_view key) const;
};

struct Member {
  std::string key;
  Position position;  // Of the key.
  Value value;
};

struct ParseLimits {
  std::size_t max_bytes = std::size_t{4} << 20;
  std::size_t max_depth = 64;
  // These two count what YAML aliases expand to.
  std::size_t max_values = 200'000;
  std::size_t max_expanded_bytes = std::size_t{16} << 20;
  // Helm takes the last of two equal keys, so a reader of its files needs to see both.
  bool keep_duplicate_keys = false;
};

// These skip a byte-order mark. They throw InputError, as "line 3: ...", for bad syntax, a
// duplicate key or a passed limit. The message may name a key, and never quotes a value.
Value parse_json(std::string_view text, const ParseLimits& limits = {});

// Aliases and merge keys are resolved. Empty documents are skipped, and more than one other is
// refused. With none, the result is Null.
Value parse_yaml(std::string_view text, const ParseLimits& limits = {});

// Every document that is not empty. The limits are for all of them together.
std::vector<Value> parse_yaml_documents(std::string_view text, const ParseLimits& limits = {});

}  // namespace bidgate::text
