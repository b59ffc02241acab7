#include "bidgate/model/decimal.h"

#include <fmt/core.h>

#include "bidgate/model/input_error.h"
#include "number.h"

namespace bidgate {
namespace {

Decimal checked(bool overflowed, Int128 attos) {
  if (overflowed || attos > Decimal::kMaxAttos || attos < -Decimal::kMaxAttos) {
    throw InputError("an amount of money is too large: it must stay below 10^20");
  }
  return Decimal::from_attos(attos);
}

}  // namespace

Decimal Decimal::parse(std::string_view text) {
  const WrittenNumber number = split_number(text);
  if (!number.suffix.empty()) throw InputError(fmt::format("\"{}\" is not a number", text));
  const auto attos = scaled(number, kPlaces, 0, Rounding::HalfUp, kMaxAttos);
  if (!attos) throw InputError(fmt::format("\"{}\" is too large: it must be below 10^20", text));
  return from_attos(*attos);
}

std::string Decimal::fixed(int places) const {
  std::int64_t step = 1;
  for (int place = places; place < kPlaces; ++place) step *= 10;
  const Int128 steps = ((attos_ < 0 ? -attos_ : attos_) + step / 2) / step;
  // Writing 128 bits takes a slow division for every two digits.
  std::string text = steps <= INT64_MAX ? std::to_string(static_cast<std::int64_t>(steps))
                                        : fmt::format("{}", steps);
  if (std::ssize(text) <= places) text.insert(0, places + 1 - text.size(), '0');
  if (places > 0) text.insert(text.size() - places, 1, '.');
  if (attos_ < 0 && steps > 0) text.insert(0, 1, '-');
  return text;
}

std::string Decimal::str() const {
  std::string text = fixed(kPlaces);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

Decimal Decimal::operator+(Decimal other) const {
  Int128 sum = 0;
  const bool overflowed = __builtin_add_overflow(attos_, other.attos_, &sum);
  return checked(overflowed, sum);
}

Decimal Decimal::operator-(Decimal other) const {
  return *this + from_attos(-other.attos_);
}

Decimal Decimal::operator*(std::int64_t times) const {
  Int128 product = 0;
  const bool overflowed = __builtin_mul_overflow(attos_, Int128{times}, &product);
  return checked(overflowed, product);
}

}  // namespace bidgate
