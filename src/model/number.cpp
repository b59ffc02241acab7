#include "number.h"

#include <fmt/core.h>

#include <charconv>

#include "bidgate/model/input_error.h"

namespace bidgate {
namespace {

constexpr std::size_t kMaxLength = 100;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string_view take_digits(std::string_view& text) {
  const auto* end = std::find_if_not(text.begin(), text.end(), is_digit);
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// Leaves the text alone if it is no exponent, since "E" is also a unit.
int take_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, 'e') && !take(rest, 'E')) return 0;
  const bool negative = take(rest, '-');
  if (!negative) take(rest, '+');
  const std::string_view digits = take_digits(rest);
  if (digits.empty() || !rest.empty()) return 0;
  constexpr int kBeyondAnyRange = 1000;
  int size = kBeyondAnyRange;
  std::from_chars(digits.begin(), digits.end(), size);
  text = rest;
  return std::min(size, kBeyondAnyRange) * (negative ? -1 : 1);
}

void multiply(std::string& digits, int factor) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

}  // namespace

WrittenNumber split_number(std::string_view text) {
  if (text.size() > kMaxLength) {
    throw InputError(fmt::format("a number can have at most {} characters", kMaxLength));
  }
  WrittenNumber number;
  std::string_view rest = text;
  const bool negative = take(rest, '-');
  if (!negative) take(rest, '+');
  number.digits = take_digits(rest);
  if (take(rest, '.')) {
    const std::string_view fraction = take_digits(rest);
    number.digits += fraction;
    number.exponent = -static_cast<int>(fraction.size());
  }
  if (number.digits.empty()) throw InputError(fmt::format("\"{}\" is not a number", text));
  if (negative && number.digits.find_first_not_of('0') != std::string::npos) {
    throw InputError(fmt::format("\"{}\" is negative", text));
  }
  number.exponent += take_exponent(rest);
  number.suffix = rest;
  return number;
}

std::optional<Int128> scaled(WrittenNumber number, int tens, int twos, Rounding rounding,
                             Int128 most) {
  for (; twos > 0; twos -= 10) multiply(number.digits, 1024);
  const std::string_view digits = number.digits;
  const int length = static_cast<int>(digits.size());
  const int whole_digits = length + number.exponent + tens;

  Int128 value = 0;
  const Int128 most_before_digit = most / 10;
  for (int at = 0; at < whole_digits; ++at) {
    if (value > most_before_digit) return std::nullopt;
    value = value * 10 + (at < length ? digits[at] - '0' : 0);
  }
  const std::string_view dropped = digits.substr(std::clamp(whole_digits, 0, length));
  const bool round_up = rounding == Rounding::Up
                            ? dropped.find_first_not_of('0') != std::string_view::npos
                            : whole_digits >= 0 && !dropped.empty() && dropped.front() >= '5';
  if (round_up) ++value;
  return value <= most ? std::optional(value) : std::nullopt;
}

}  // namespace bidgate
