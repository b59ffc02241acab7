#include "tree_builder.h"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "bidgate/model/input_error.h"
#include "bidgate/model/resources.h"
#include "bidgate/text/strings.h"

namespace bidgate::text {
namespace {

// Up to this size, comparing every pair of keys is quicker than hashing them.
constexpr std::size_t kSmallMap = 16;

void refuse_duplicate_keys(const Value& map) {
  std::unordered_map<std::string_view, const Value*> seen;
  for (const Member& member : map.members) {
    const Value* first = map.members.size() <= kSmallMap
                             ? map.find(member.key)
                             : seen.try_emplace(member.key, &member.value).first->second;
    if (first == &member.value) continue;
    for (const Member& earlier : map.members) {
      if (&earlier.value != first) continue;
      fail_at(member.position, fmt::format("duplicate key {}: it is already set on line {}",
                                           in_quotes(member.key), earlier.position.line));
    }
  }
}

}  // namespace

const Value* Value::find(std::string_view key) const {
  for (const Member& member : members) {
    if (member.key == key) return &member.value;
  }
  return nullptr;
}

void fail_at(Position position, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}", position.line, problem));
}

void check_size(std::string_view text, const ParseLimits& limits) {
  if (text.size() <= limits.max_bytes) return;
  throw InputError(fmt::format("the text is too large: the limit is {}",
                               format_bytes(static_cast<std::int64_t>(limits.max_bytes))));
}

void TreeBuilder::open(Value::Kind kind, Position position) {
  spend(0, open_.size() + 1, position);
  open_.push_back({{.kind = kind, .position = position}, kind == Value::Kind::Map});
}

Value TreeBuilder::close() {
  Value value = std::move(open_.back().value);
  open_.pop_back();
  if (!limits_.keep_duplicate_keys) refuse_duplicate_keys(value);
  return value;
}

void TreeBuilder::add_key(std::string key, Position position) {
  constexpr std::size_t kUsualMembers = 4;
  Open& map = open_.back();
  if (map.value.members.empty()) map.value.members.reserve(kUsualMembers);
  map.value.members.push_back({std::move(key), position});
  map.wants_key = false;
}

void TreeBuilder::add(Value value) {
  if (open_.empty()) {
    root_ = std::move(value);
  } else if (Open& parent = open_.back(); parent.value.is_list()) {
    parent.value.items.push_back(std::move(value));
  } else {
    parent.value.members.back().value = std::move(value);
    parent.wants_key = true;
  }
}

Value TreeBuilder::scalar(Value::Kind kind, std::string text, Position position) {
  spend(text.size(), 0, position);
  return {kind, position, std::move(text)};
}

Value TreeBuilder::copy(const Value& value, Position position) {
  spend_on_tree(value, open_.size(), position);
  return value;
}

Value TreeBuilder::take_root() {
  return std::exchange(root_, {});
}

void TreeBuilder::spend(std::size_t bytes, std::size_t depth, Position position) {
  if (depth > limits_.max_depth) {
    fail_at(position,
            fmt::format("nesting is too deep: the limit is {} levels", limits_.max_depth));
  }
  if (++values_ > limits_.max_values) {
    fail_at(position,
            fmt::format("too many values: the limit is {}, counting what aliases expand to",
                        limits_.max_values));
  }
  bytes_ += bytes;
  if (bytes_ > std::max(limits_.max_expanded_bytes, limits_.max_bytes)) {
    fail_at(position, "aliases expand to too much text");
  }
}

void TreeBuilder::spend_on_tree(const Value& value, std::size_t depth, Position position) {
  if (value.is_list() || value.is_map()) ++depth;
  spend(value.text.size(), depth, position);
  for (const Value& item : value.items) spend_on_tree(item, depth, position);
  for (const Member& member : value.members) {
    spend(member.key.size(), depth, position);
    spend_on_tree(member.value, depth, position);
  }
}

}  // namespace bidgate::text
