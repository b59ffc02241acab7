#include "tree_builder.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/model/input_error.h"
#include "bidgate/model/resources.h"

namespace bidgate::text {
namespace {

constexpr std::string_view kMergeKey = "<<";

// A map's own keys win over merged ones, and an earlier merged map wins over a later one.
void resolve_merge_keys(Value& map, std::unordered_set<std::string> taken) {
  std::vector<Member> members;
  const auto merge = [&](Value& source, Position position) {
    if (!source.is_map()) fail_at(position, "<< takes a map, or a list of maps");
    for (Member& member : source.members) {
      if (taken.insert(member.key).second) members.push_back(std::move(member));
    }
  };
  for (Member& member : map.members) {
    if (member.key != kMergeKey) {
      members.push_back(std::move(member));
    } else if (member.value.is_list()) {
      for (Value& source : member.value.items) merge(source, member.position);
    } else {
      merge(member.value, member.position);
    }
  }
  map.members = std::move(members);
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

TreeBuilder::TreeBuilder(Syntax syntax, const ParseLimits& limits, const Sieve* sieve)
    : syntax_(syntax), limits_(limits), sieve_(sieve) {
  constexpr std::size_t kUsualDepth = 8;
  open_.reserve(kUsualDepth);
}

void TreeBuilder::open(Value::Kind kind, Position position, bool anchored) {
  spend(0, open_.size() + 1, position);
  const Detail detail = sieve_ == nullptr || anchored ? Detail::Whole : detail_of_next(kind);
  open_.push_back({{kind, position}, keys_.size(), detail, kind == Value::Kind::Map});
}

Value TreeBuilder::close() {
  Value value = std::move(open_.back().value);
  const std::size_t first_key = open_.back().first_key;
  open_.pop_back();
  if (!limits_.keep_duplicate_keys) keys_.refuse_duplicates(first_key);
  if (syntax_ == Syntax::Yaml && value.find(kMergeKey) != nullptr) {
    resolve_merge_keys(value, keys_.from(first_key));
  }
  keys_.forget(first_key);
  return value;
}

void TreeBuilder::add_key(std::string_view key, Position position) {
  constexpr std::size_t kUsualMembers = 4;
  Open& map = open_.back();
  map.value.members.reserve(kUsualMembers);
  Member& member = map.value.members.emplace_back();
  member.key += key;
  member.position = position;
  keys_.add(key, position.line);
  map.wants_key = false;
}

void TreeBuilder::add(Value&& value) {
  if (open_.empty()) {
    root_ = std::move(value);
    return;
  }
  Open& parent = open_.back();
  const bool wanted =
      parent.detail != Detail::Outline || !value.items.empty() || !value.members.empty();
  if (parent.value.is_map()) {
    Member& member = parent.value.members.back();
    if (wanted || member.key == sieve_->sought || member.key == kMergeKey) {
      member.value = std::move(value);
    } else {
      parent.value.members.pop_back();
    }
    parent.wants_key = true;
  } else if (in_items()) {
    sieve_->on_item(value);
  } else if (wanted) {
    parent.value.items.push_back(std::move(value));
  }
}

Value TreeBuilder::scalar(Value::Kind kind, std::string_view text, Position position) {
  spend(text.size(), 0, position);
  return {kind, position, std::string(text)};
}

Value TreeBuilder::copy(const Value& value, Position position) {
  spend_on_tree(value, open_.size(), position);
  return value;
}

Value TreeBuilder::take_root() {
  return std::exchange(root_, {});
}

Detail TreeBuilder::detail_of_next(Value::Kind kind) const {
  if (open_.empty()) return kind == Value::Kind::Map ? Detail::Entries : Detail::Outline;
  const Open& parent = open_.back();
  if (parent.value.is_list() || parent.wants_key) return parent.detail;
  const std::string& key = parent.value.members.back().key;
  if (key == kMergeKey) return Detail::Whole;
  return parent.detail == Detail::Entries ? sieve_->detail_of(key, open_.size()) : parent.detail;
}

bool TreeBuilder::in_items() const {
  return open_.size() == 2 && open_[1].detail == Detail::Entries && !open_[0].wants_key &&
         open_[0].value.members.back().key == "items";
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
