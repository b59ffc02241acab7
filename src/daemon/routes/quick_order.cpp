// The strict JSON parser is a fifth of a bid's time, for positions and exact decimals that a good
// order does not need. So Boost.JSON goes first, and leaves it whatever the two might read apart.

#include "bidgate/daemon/quick_order.h"

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>

#include "bidgate/akash/order_json.h"

namespace bidgate::daemon {
namespace {

// Writes over `to`, and counts the keys. False for a boolean, and for a number that is no whole one
// of 64 bits.
bool copy_tree(const boost::json::value& from, text::Value& to, std::int64_t& keys) {
  using Kind = text::Value::Kind;
  const auto* object = from.if_object();
  const auto* array = from.if_array();
  to.members.resize(object ? object->size() : 0);
  to.items.resize(array ? array->size() : 0);
  to.text.clear();
  if (object) {
    to.kind = Kind::Map;
    keys += std::ssize(*object);
    auto copy = to.members.begin();
    return std::ranges::all_of(*object, [&](const auto& member) {
      const std::string_view key(member.key().data(), member.key().size());
      if (copy->key != key) copy->key = key;
      return copy_tree(member.value(), (copy++)->value, keys);
    });
  }
  if (array) {
    to.kind = Kind::List;
    auto copy = to.items.begin();
    return std::ranges::all_of(*array,
                               [&](const auto& item) { return copy_tree(item, *copy++, keys); });
  }
  if (const auto* string = from.if_string()) {
    to.kind = Kind::String;
    to.text.append(string->data(), string->size());
    return true;
  }
  if (const auto* number = from.if_int64()) {
    to.kind = Kind::Number;
    to.text = std::to_string(*number);
    return true;
  }
  to.kind = Kind::Null;
  return from.is_null();
}

bool read_plain(std::string_view json, text::Value& tree) {
  // A value takes two bytes at least, so a shorter text cannot have too many.
  if (json.size() >= 2 * text::ParseLimits{}.max_values || json.find('\\') != json.npos)
    return false;
  std::array<unsigned char, 4096> buffer;
  boost::json::monotonic_resource memory(buffer.data(), buffer.size());
  boost::json::error_code error;
  const boost::json::value parsed = boost::json::parse({json.data(), json.size()}, error, &memory);
  std::int64_t keys = 0;
  // Each key has a colon, so a repeated one, which Boost.JSON drops, leaves a colon over.
  return !error && copy_tree(parsed, tree, keys) && keys == std::ranges::count(json, ':');
}

}  // namespace

Order parse_order_quickly(std::string_view json) {
  // Orders have much the same shape, so a small one takes over the last one's tree.
  constexpr std::size_t kSmallBytes = 2048;
  thread_local text::Value kept;
  text::Value own;
  text::Value& tree = json.size() <= kSmallBytes ? kept : own;
  try {
    if (read_plain(json, tree)) return akash::read_order(text::Field(tree));
  } catch (const InputError&) {
    return akash::parse_order(json);  // For the same complaint, with its line.
  }
  return akash::parse_order(json);
}

}  // namespace bidgate::daemon
