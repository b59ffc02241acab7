// The strict JSON parser is a fifth of a bid's time, for positions and exact decimals that a good
// order does not need. So Boost.JSON goes first, and leaves it whatever the two might read apart.

#include "bidgate/daemon/quick_order.h"

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <optional>

#include "bidgate/akash/order_json.h"

namespace bidgate::daemon {
namespace {

// Counts the keys. False for a boolean, and for a number that is no whole one of 64 bits.
bool copy_tree(const boost::json::value& from, text::Value& to, std::int64_t& keys) {
  using Kind = text::Value::Kind;
  if (const auto* object = from.if_object()) {
    to.kind = Kind::Map;
    to.members.reserve(object->size());
    keys += std::ssize(*object);
    return std::ranges::all_of(*object, [&](const auto& member) {
      text::Member& copy = to.members.emplace_back();
      copy.key.append(member.key().data(), member.key().size());
      return copy_tree(member.value(), copy.value, keys);
    });
  }
  if (const auto* array = from.if_array()) {
    to.kind = Kind::List;
    to.items.reserve(array->size());
    return std::ranges::all_of(
        *array, [&](const auto& item) { return copy_tree(item, to.items.emplace_back(), keys); });
  }
  if (const auto* string = from.if_string()) {
    to.kind = Kind::String;
    to.text.append(string->data(), string->size());
  } else if (const auto* number = from.if_int64()) {
    to.kind = Kind::Number;
    to.text = std::to_string(*number);
  }
  return !to.is_null() || from.is_null();
}

std::optional<text::Value> plain_tree(std::string_view json) {
  // A value takes two bytes at least, so a shorter text cannot have too many.
  if (json.size() >= 2 * text::ParseLimits{}.max_values || json.find('\\') != json.npos)
    return std::nullopt;
  std::array<unsigned char, 4096> buffer;
  boost::json::monotonic_resource memory(buffer.data(), buffer.size());
  boost::json::error_code error;
  const boost::json::value parsed = boost::json::parse({json.data(), json.size()}, error, &memory);
  text::Value tree;
  std::int64_t keys = 0;
  // Each key has a colon, so a repeated one, which Boost.JSON drops, leaves a colon over.
  if (error || !copy_tree(parsed, tree, keys) || keys != std::ranges::count(json, ':'))
    return std::nullopt;
  return tree;
}

}  // namespace

Order parse_order_quickly(std::string_view json) {
  try {
    if (const auto tree = plain_tree(json)) return akash::read_order(text::Field(*tree));
  } catch (const InputError&) {
    return akash::parse_order(json);  // For the same complaint, with its line.
  }
  return akash::parse_order(json);
}

}  // namespace bidgate::daemon
