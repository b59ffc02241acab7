#include "number_syntax.h"

#include <algorithm>

namespace bidgate::text {
namespace {

std::size_t skip_digits(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of("0123456789", at), text.size());
}

std::size_t skip_one(std::string_view text, std::size_t at, std::string_view choices) {
  return at < text.size() && choices.find(text[at]) != std::string_view::npos ? at + 1 : at;
}

}  // namespace

std::size_t number_length(std::string_view text) {
  const std::size_t whole = skip_one(text, 0, "+-");
  const std::size_t point = skip_digits(text, whole);
  const std::size_t fraction = skip_one(text, point, ".");
  const std::size_t end = skip_digits(text, fraction);
  if (point == whole && end == fraction) return 0;

  const std::size_t sign = skip_one(text, end, "eE");
  if (sign == end) return end;
  const std::size_t exponent = skip_one(text, sign, "+-");
  const std::size_t after = skip_digits(text, exponent);
  return after > exponent ? after : end;
}

bool is_json_number(std::string_view text) {
  if (number_length(text) != text.size()) return false;
  const std::size_t whole = skip_one(text, 0, "-");
  const std::size_t point = skip_digits(text, whole);
  if (point == whole || (text[whole] == '0' && point > whole + 1)) return false;
  const std::size_t fraction = skip_one(text, point, ".");
  return fraction == point || skip_digits(text, fraction) > fraction;
}

}  // namespace bidgate::text
