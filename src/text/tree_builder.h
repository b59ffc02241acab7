#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bidgate/text/value.h"

namespace bidgate::text {

[[noreturn]] void fail_at(Position position, std::string_view problem);

void check_size(std::string_view text, const ParseLimits& limits);

// Turns a parser's events into a Value, within the limits.
class TreeBuilder {
 public:
  explicit TreeBuilder(const ParseLimits& limits) : limits_(limits) { open_.reserve(kUsualDepth); }

  void open(Value::Kind kind, Position position);
  Value close();
  void add_key(std::string key, Position position);
  // To the innermost open list or map, or else as the root.
  void add(Value value);

  Value scalar(Value::Kind kind, std::string text, Position position);
  // Counts against the limits before it copies.
  Value copy(const Value& value, Position position);

  bool wants_key() const { return !open_.empty() && open_.back().wants_key; }
  Value take_root();

 private:
  static constexpr std::size_t kUsualDepth = 8;

  struct Open {
    Value value;
    bool wants_key = false;
  };

  void spend(std::size_t bytes, std::size_t depth, Position position);
  void spend_on_tree(const Value& value, std::size_t depth, Position position);

  ParseLimits limits_;
  std::vector<Open> open_;
  Value root_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace bidgate::text
