#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bidgate/model/resources.h"

namespace bidgate {

// A number as it was written: digits x 10^exponent, and whatever follows it.
struct WrittenNumber {
  std::string digits;
  int exponent = 0;
  std::string_view suffix;
};

// Throws InputError unless the text starts with a number that is not negative.
WrittenNumber split_number(std::string_view text);

enum class Rounding : std::uint8_t { Up, HalfUp };

// The number x 10^tens x 2^twos, as a whole number. Nothing if that is above `most`.
std::optional<Int128> scaled(WrittenNumber number, int tens, int twos, Rounding rounding,
                             Int128 most);

}  // namespace bidgate
