#include "bidgate/text/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"
#include "number_syntax.h"

namespace bidgate::text {
namespace {

const Value& missing() {
  static const Value kMissing;
  return kMissing;
}

std::string_view describe(Value::Kind kind) {
  if (kind == Value::Kind::Map) return "a map of keys and values";
  return kind == Value::Kind::List ? "a list" : "a single value";
}

// A path is made for every value that is read, so it takes one allocation at the most.
std::string joined(std::string_view a, std::string_view b, std::string_view c, std::string_view d) {
  std::string path(a.size() + b.size() + c.size() + d.size(), '\0');
  char* end = path.data();
  for (const std::string_view part : {a, b, c, d}) end = std::copy(part.begin(), part.end(), end);
  return path;
}

}  // namespace

Field::Field(const Value& root, std::string path)
    : Field(root, std::move(path), {}, root.position.line) {}

Field::Field(const Value& value, std::string&& path, std::string_view key, int line)
    : value_(&value), path_(std::move(path)), key_(key), line_(line) {}

std::string Field::path_to(std::string_view key) const {
  // Paths are only for messages, and a huge key must not be copied for each value below it.
  constexpr std::size_t kMaxKeyBytes = 100;
  return joined(path_, path_.empty() ? "" : ".", key.substr(0, kMaxKeyBytes), "");
}

Field Field::child(const Member& member) const {
  return {member.value, path_to(member.key), member.key, member.position.line};
}

void Field::expect(Value::Kind kind) const {
  if (value_->is_null() || value_->kind == kind) return;
  fail(fmt::format("must be {}, not {}", describe(kind), describe(value_->kind)));
}

Field Field::operator[](std::string_view key) const {
  expect(Value::Kind::Map);
  for (const Member& member : value_->members) {
    if (member.key == key) return child(member);
  }
  return {missing(), path_to(key), {}, line_};
}

std::vector<Field> Field::members() const {
  expect(Value::Kind::Map);
  std::vector<Field> fields;
  fields.reserve(value_->members.size());
  for (const Member& member : value_->members) fields.push_back(child(member));
  return fields;
}

std::vector<Field> Field::items() const {
  expect(Value::Kind::List);
  std::vector<Field> fields;
  fields.reserve(value_->items.size());
  for (const Value& value : value_->items) fields.push_back(item(fields.size(), value));
  return fields;
}

Field Field::item(std::size_t index, const Value& value) const {
  // An empty item's own position is that of whatever follows it.
  const int line = value.is_null() ? line_ : value.position.line;
  return {value, joined(path_, "[", fmt::format_int(index).c_str(), "]"), {}, line};
}

const Field& Field::only(std::span<const std::string_view> keys) const {
  expect(Value::Kind::Map);
  for (const Member& member : value_->members) {
    if (std::find(keys.begin(), keys.end(), member.key) != keys.end()) continue;
    child(member).fail("unknown key; " + hint(member.key, keys));
  }
  return *this;
}

const std::string& Field::string() const {
  if (value_->is_null()) fail("is missing");
  if (!value_->is_scalar()) expect(Value::Kind::String);
  return value_->text;
}

std::string Field::string_or(std::string_view fallback) const {
  return *this ? string() : std::string(fallback);
}

bool Field::boolean() const {
  const std::string word = lower(string());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail("must be true or false, not " + in_quotes(string()));
}

std::int64_t Field::integer(std::int64_t least, std::int64_t most) const {
  const std::string_view text = trim(string());
  if (text.empty() || number_length(text) != text.size()) {
    fail("must be a whole number, not " + in_quotes(text));
  }
  const bool negative = text.starts_with('-');
  const auto out_of_range = [&] {
    if (!negative) fail(fmt::format("{} is too large: the most is {}", in_quotes(text), most));
    fail(least < 0 ? fmt::format("must be at least {}, not {}", least, in_quotes(text))
                   : fmt::format("must not be negative, but is {}", in_quotes(text)));
  };

  std::int64_t plain = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), plain);
  Int128 number = plain;
  if (error != std::errc() || end != text.data() + text.size()) {
    // Such as 1e3 or 4.0, which other programs write for whole numbers.
    Int128 attos = 0;
    try {
      attos = Decimal::parse(text.substr(negative ? 1 : 0)).attos();
    } catch (const InputError&) {
      out_of_range();
    }
    if (attos % Decimal::kOne != 0) fail("must be a whole number, not " + in_quotes(text));
    number = (negative ? -attos : attos) / Decimal::kOne;
  }
  if (number < least && !negative) fail(fmt::format("must be at least {}, not {}", least, number));
  if (number < least || number > most) out_of_range();
  return static_cast<std::int64_t>(number);
}

Decimal Field::decimal() const {
  return parse([](std::string_view text) { return Decimal::parse(trim(text)); });
}

std::size_t Field::one_of(std::span<const std::string_view> choices) const {
  const std::string word = lower(trim(string()));
  for (std::size_t index = 0; index < choices.size(); ++index) {
    if (lower(choices[index]) == word) return index;
  }
  fail(fmt::format("unknown value {}; {}", in_quotes(string()), hint(word, choices)));
}

void Field::fail(std::string_view problem) const {
  std::string message = line_ > 0 ? fmt::format("line {}: ", line_) : "";
  if (!path_.empty()) {
    message += path_ + ": ";
  } else if (problem.starts_with("must ") || problem.starts_with("is ")) {
    message += "the document ";
  }
  throw InputError(printable(message.append(problem)));
}

}  // namespace bidgate::text
