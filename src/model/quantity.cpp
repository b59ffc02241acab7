#include "bidgate/model/quantity.h"

#include <fmt/core.h>

#include <limits>

#include "bidgate/model/input_error.h"
#include "number.h"

namespace bidgate {
namespace {

struct Unit {
  std::string_view suffix;
  int tens = 0;
  int twos = 0;
};

constexpr std::array<Unit, 16> kUnits{{{"", 0, 0},
                                       {"m", -3, 0},
                                       {"Ki", 0, 10},
                                       {"Mi", 0, 20},
                                       {"Gi", 0, 30},
                                       {"Ti", 0, 40},
                                       {"Pi", 0, 50},
                                       {"Ei", 0, 60},
                                       {"n", -9, 0},
                                       {"u", -6, 0},
                                       {"k", 3, 0},
                                       {"M", 6, 0},
                                       {"G", 9, 0},
                                       {"T", 12, 0},
                                       {"P", 15, 0},
                                       {"E", 18, 0}}};

std::int64_t parse(std::string_view text, int tens) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const WrittenNumber number = split_number(text);
  for (const Unit& unit : kUnits) {
    if (unit.suffix != number.suffix) continue;
    return static_cast<std::int64_t>(
        scaled(number, tens + unit.tens, unit.twos, Rounding::Up, kMost).value_or(kMost));
  }
  throw InputError(fmt::format(R"("{}" has the unknown unit "{}")", text, number.suffix));
}

}  // namespace

std::int64_t parse_quantity(std::string_view text) {
  return parse(text, 0);
}

std::int64_t parse_quantity_millis(std::string_view text) {
  return parse(text, 3);
}

}  // namespace bidgate
