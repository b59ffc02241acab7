#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "bidgate/text/value.h"

namespace bidgate::text {

// Writes compact JSON as it goes. Invalid UTF-8 becomes U+FFFD. The caller keeps it balanced.
//
//   JsonWriter json;
//   json.begin_object().member("bid", true).begin_array("reasons").value("a").end_array();
//   return json.end_object().take();
class JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& begin_object(std::string_view name) { return key(name).begin_object(); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& begin_array(std::string_view name) { return key(name).begin_array(); }
  JsonWriter& end_array() { return close(']'); }

  JsonWriter& key(std::string_view name);
  // Quicker, for a name that needs no escapes.
  JsonWriter& plain_key(std::string_view name);

  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool flag) { return raw(flag ? "true" : "false"); }
  JsonWriter& value(double number);  // null unless it is finite.
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    std::array<char, 20> digits{};
    return raw({digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }
  JsonWriter& null() { return raw("null"); }

  // A parsed tree. A number that only YAML can spell, such as .5, becomes a string.
  JsonWriter& tree(const Value& tree);

  // One value that is JSON already.
  JsonWriter& raw(std::string_view json);

  template <typename Any>
  JsonWriter& member(std::string_view name, const Any& any) {
    return key(name).value(any);
  }

  void reserve(std::size_t bytes) { out_.reserve(bytes); }
  const std::string& str() const { return out_; }
  std::string take() {
    needs_comma_ = false;
    return std::exchange(out_, {});
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string out_;
  bool needs_comma_ = false;
};

}  // namespace bidgate::text
