#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bidgate/model/decimal.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/value.h"

namespace bidgate::text {

// A place in a Value, which must outlive it. Whatever is wrong there throws an InputError like
//
//   line 7: resources[0].cpu: must be a whole number, not "lots"
//
// A field that is missing or null is absent. An absent field has no keys, items or members, and
// reading a scalar from it throws "is missing". So a required key is `map["cpu"].integer()`, and an
// optional one is `if (const Field cpu = map["cpu"]) ...`.
//
// Only the readers of numbers, booleans and choices quote the value. Read secrets with string().
class Field {
 public:
  explicit Field(const Value& root, std::string path = {});
  explicit Field(Value&&, std::string = {}) = delete;

  explicit operator bool() const { return !value_->is_null(); }
  const Value& value() const { return *value_; }
  const std::string& path() const { return path_; }
  // The key that led here. Empty for the root, a list's item and a missing key.
  std::string_view key() const { return key_; }
  // Of the key or item, or of the nearest parent if this is missing.
  int line() const { return line_; }

  Field operator[](std::string_view key) const;
  std::vector<Field> members() const;
  std::vector<Field> items() const;
  // For an item that was taken out of this list.
  Field item(std::size_t index, const Value& value) const;

  // Refuses any other key, and guesses the one that was meant.
  const Field& only(std::span<const std::string_view> keys) const;
  const Field& only(std::initializer_list<std::string_view> keys) const {
    return only(std::span(keys.begin(), keys.size()));
  }

  // Any scalar, as it was written.
  const std::string& string() const;
  std::string string_or(std::string_view fallback) const;

  // These accept quoted values too. A boolean may also be yes, no, on or off.
  bool boolean() const;
  std::int64_t integer(std::int64_t least = 0,
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  Decimal decimal() const;

  // The index of the choice that this names, in any case.
  std::size_t one_of(std::span<const std::string_view> choices) const;
  std::size_t one_of(std::initializer_list<std::string_view> choices) const {
    return one_of(std::span(choices.begin(), choices.size()));
  }

  // Calls `parser` on the scalar's text, and adds the line and the path to its InputError.
  template <typename Parser>
  auto parse(Parser parser) const {
    const std::string& text = string();
    try {
      return parser(text);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  Field(const Value& value, std::string&& path, std::string_view key, int line);
  Field child(const Member& member) const;
  std::string path_to(std::string_view key) const;
  void expect(Value::Kind kind) const;

  const Value* value_;
  std::string path_;
  std::string_view key_;
  int line_;
};

}  // namespace bidgate::text
