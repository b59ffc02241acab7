#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/text/sieve.h"
#include "bidgate/text/value.h"
#include "open_keys.h"

namespace bidgate::text {

[[noreturn]] void fail_at(Position position, std::string_view problem);

void check_size(std::string_view text, const ParseLimits& limits);

// Turns a parser's events into a Value, within the limits. With no sieve, all of it is kept.
class TreeBuilder {
 public:
  enum class Syntax : std::uint8_t { Json, Yaml };  // Only YAML has merge keys.

  TreeBuilder(Syntax syntax, const ParseLimits& limits, const Sieve* sieve);

  void open(Value::Kind kind, Position position, bool anchored = false);
  Value close();
  void add_key(std::string_view key, Position position);
  // To the innermost open list or map, or else as the root.
  void add(Value&& value);

  Value scalar(Value::Kind kind, std::string_view text, Position position);
  // Counts against the limits before it copies.
  Value copy(const Value& value, Position position);

  bool wants_key() const { return !open_.empty() && open_.back().wants_key; }
  Value take_root();

 private:
  struct Open {
    Value value;
    std::size_t first_key = 0;
    Detail detail = Detail::Whole;
    bool wants_key = false;
  };

  Detail detail_of_next(Value::Kind kind) const;
  bool in_items() const;
  void spend(std::size_t bytes, std::size_t depth, Position position);
  void spend_on_tree(const Value& value, std::size_t depth, Position position);

  Syntax syntax_;
  ParseLimits limits_;
  const Sieve* sieve_;
  std::vector<Open> open_;
  OpenKeys keys_;
  Value root_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace bidgate::text
