#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "bidgate/model/resources.h"

namespace bidgate {

// An exact number with 18 decimal places, like the chain's. All money is one of these.
class Decimal {
 public:
  static constexpr int kPlaces = 18;
  static constexpr std::int64_t kOne = 1'000'000'000'000'000'000;
  static constexpr Int128 kMaxAttos = Int128{kOne} * kOne * 100 - 1;

  constexpr Decimal() = default;
  constexpr explicit Decimal(std::int64_t whole) : attos_(Int128{whole} * kOne) {}

  // An atto is 10^-18.
  static constexpr Decimal from_attos(Int128 attos) {
    Decimal result;
    result.attos_ = attos;
    return result;
  }

  // Reads "12", "1.60", ".5" or "2.5e-3", rounding half up past 18 places.
  // Throws InputError for anything else, for a negative number, and from 10^20 up.
  static Decimal parse(std::string_view text);

  constexpr Int128 attos() const { return attos_; }
  constexpr bool is_zero() const { return attos_ == 0; }

  // With exactly this many places, rounded half up: "2542.90".
  std::string fixed(int places) const;
  // With no trailing zeros: "2542.9".
  std::string str() const;

  // These throw InputError if the result reaches 10^20.
  Decimal operator+(Decimal other) const;
  Decimal operator-(Decimal other) const;
  Decimal operator*(std::int64_t times) const;
  Decimal& operator+=(Decimal other) { return *this = *this + other; }

  auto operator<=>(const Decimal&) const = default;

 private:
  Int128 attos_ = 0;
};

}  // namespace bidgate
