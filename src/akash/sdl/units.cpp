#include "units.h"

#include <fmt/core.h>

#include "bidgate/model/decimal.h"
#include "bidgate/model/input_error.h"
#include "bidgate/model/order.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash::sdl {
namespace {

struct Spelling {
  std::string_view number;
  std::string unit;  // In lower case.
};

Spelling split_unit(std::string_view spelt) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  const std::string lower = text::lower(spelt);
  const std::size_t end = lower.find_last_not_of(kLetters) + 1;
  return {spelt.substr(0, end), lower.substr(end)};
}

[[noreturn]] void refuse(std::string_view spelt, std::string_view expected) {
  throw InputError(fmt::format("must be {}, not {}", expected, text::in_quotes(spelt)));
}

Decimal number_of(std::string_view number, std::string_view spelt, std::string_view expected) {
  if (number != text::trim(number)) refuse(spelt, "written with no space");
  try {
    return Decimal::parse(number);
  } catch (const InputError&) {
    refuse(spelt, expected);
  }
}

// Rounded down, as the Go converter does.
std::int64_t times(Decimal number, Int128 unit, std::string_view spelt) {
  if (number.attos() > Int128{kMaxAmount} * Decimal::kOne / unit) {
    throw InputError(text::in_quotes(spelt) + " is more than any machine has");
  }
  return static_cast<std::int64_t>(number.attos() * unit / Decimal::kOne);
}

bool is_binary(std::string_view unit) {
  return unit.size() == 2 && unit[1] == 'i';
}

}  // namespace

std::int64_t parse_cpu_millis(std::string_view text) {
  // The TypeScript converter reads any unit but "m" as whole CPUs.
  const auto [number, unit] = split_unit(text);
  return times(number_of(number, text, "a number of CPUs such as 2, 0.5 or 500m"),
               unit == "m" ? 1 : kMillisPerCpu, text);
}

std::int64_t parse_size(std::string_view text) {
  constexpr std::string_view kExpected = "a size such as 512Mi or 4Gi";
  constexpr std::string_view kPrefixes = "bkmgtpe";
  const auto [number, unit] = split_unit(text);
  const std::size_t power = unit.empty() ? 0 : kPrefixes.find(unit.front());
  if (power == std::string_view::npos) refuse(text, kExpected);
  Int128 bytes = 1;
  for (std::size_t i = 0; i < power; ++i) bytes *= is_binary(unit) ? 1024 : 1000;
  return times(number_of(number, text, kExpected), bytes, text);
}

bool only_looks_binary(std::string_view size) {
  const std::string unit = split_unit(size).unit;
  return unit.size() > 2 && unit[1] == 'i';
}

std::string parse_gpu_ram(std::string_view text) {
  const std::int64_t bytes = parse_size(text);
  // Only the TypeScript converter takes "80GB", and it passes that on, to match no card.
  const std::string unit = split_unit(text).unit;
  if (!unit.empty() && !is_binary(unit)) return std::string(text);
  return fmt::format("{}Gi", bytes / kGibibyte);
}

std::int64_t parse_whole(std::string_view text) {
  const std::string expected = fmt::format("a whole number up to {}", kMaxReplicas);
  const Decimal number = number_of(text, text, expected);
  if (number.attos() % Decimal::kOne != 0 || number > Decimal{kMaxReplicas}) refuse(text, expected);
  return times(number, 1, text);
}

}  // namespace bidgate::akash::sdl
