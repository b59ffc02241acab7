#include "bidgate/text/amounts.h"

#include <fmt/core.h>

#include <array>

#include "bidgate/model/decimal.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "number_syntax.h"

namespace bidgate::text {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;

constexpr std::int64_t kMillionthsPerPercent = 10'000;

struct Unit {
  std::string_view name;
  std::int64_t size;
};

// Largest first. Binary units come before decimal ones, so that they are preferred in writing.
constexpr std::array<Unit, 11> kSizes{{{"Pi", kGibibyte << 20},
                                       {"Ti", kGibibyte << 10},
                                       {"Gi", kGibibyte},
                                       {"P", 1'000'000'000'000'000},
                                       {"T", 1'000'000'000'000},
                                       {"G", 1'000'000'000},
                                       {"Mi", kMebibyte},
                                       {"M", 1'000'000},
                                       {"Ki", 1024},
                                       {"k", 1000},
                                       {"B", 1}}};

struct TimeUnit {
  std::array<std::string_view, 4> names;  // The longer ones may take an "s".
  Duration size;
};

constexpr std::array<TimeUnit, 7> kTimes{{{{"w", "week"}, days(7)},
                                          {{"d", "day"}, days(1)},
                                          {{"h", "hr", "hour"}, hours(1)},
                                          {{"m", "min", "minute"}, minutes(1)},
                                          {{"s", "sec", "second"}, seconds(1)},
                                          {{"ms", "millisecond"}, milliseconds(1)},
                                          {{"us", "microsecond"}, Duration(1)}}};

[[noreturn]] void refuse(std::string_view text, std::string_view problem) {
  throw InputError(fmt::format("{} {}", in_quotes(text), problem));
}

struct Written {
  Decimal number;
  std::string_view unit;
};

Written read(std::string_view text, std::string_view expected) {
  text = trim(text);
  const std::size_t length = number_length(text);
  if (length == 0) refuse(text, fmt::format("is not {}", expected));
  if (text.starts_with('-')) refuse(text, "is negative");
  if (text.find(',') == length) {
    refuse(text, "has a comma: write decimals with a point, and no thousands separator");
  }
  return {Decimal::parse(text.substr(0, length)), trim(text.substr(length))};
}

// Rounds up, as Kubernetes does.
std::int64_t times(Decimal number, std::int64_t size, std::int64_t most, std::string_view text,
                   std::string_view most_in_words) {
  if (number.attos() > Int128{most} * Decimal::kOne / size) {
    refuse(text, fmt::format("is too large: the most is {}", most_in_words));
  }
  return static_cast<std::int64_t>((number.attos() * size + Decimal::kOne - 1) / Decimal::kOne);
}

Duration size_of_time_unit(std::string_view unit, std::string_view text) {
  if (unit == "M") refuse(text, "is ambiguous: write m for minutes, or d for days");
  std::string name = lower(unit);
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  for (const TimeUnit& known : kTimes) {
    if (!name.empty() && std::ranges::count(known.names, name) > 0) return known.size;
  }
  refuse(text, "needs a unit of time: ms, s, m, h, d or w, as in 60s");
}

}  // namespace

std::int64_t parse_cpus(std::string_view text) {
  constexpr std::string_view kExpected = "a number of CPUs, such as 8, 0.5 or 500m";
  const auto [number, unit] = read(text, kExpected);
  if (!unit.empty() && unit != "m") refuse(text, fmt::format("is not {}", kExpected));
  return times(number, unit.empty() ? kMillisPerCpu : 1, kMaxAmount, text, format_cpus(kMaxAmount));
}

std::int64_t parse_bytes(std::string_view text) {
  const auto [number, unit] = read(text, "a size, such as 32Gi");
  if (unit.empty() && number.is_zero()) return 0;
  if (unit.empty()) {
    refuse(text, fmt::format("is ambiguous without a unit: write {0}Gi, {0}Mi or, for bytes, {0}B",
                             number.str()));
  }
  if (unit == "m") {
    refuse(text, fmt::format("is ambiguous, since m is a thousandth of a byte: did you mean {}Mi?",
                             number.str()));
  }
  std::string name = lower(unit);
  if (name.size() > 1 && name != "bb" && name.ends_with('b')) name.pop_back();
  for (const Unit& known : kSizes) {
    if (lower(known.name) != name) continue;
    return times(number, known.size, kMaxAmount, text, exact_bytes(kMaxAmount));
  }
  refuse(text, "has an unknown unit: write Mi, Gi or Ti, or the decimal MB, GB or TB");
}

std::string exact_bytes(std::int64_t bytes) {
  if (bytes == 0) return "0";
  const Unit& unit = *std::ranges::find_if(kSizes, [&](Unit u) { return bytes % u.size == 0; });
  return fmt::format("{}{}", bytes / unit.size, unit.name);
}

std::int64_t parse_count(std::string_view text) {
  const auto [number, unit] = read(text, "a whole number");
  if (!unit.empty() || number.attos() % Decimal::kOne != 0) refuse(text, "is not a whole number");
  return times(number, 1, kMaxAmount, text, std::to_string(kMaxAmount));
}

std::int64_t parse_amount(Resource resource, std::string_view text) {
  if (resource == Resource::Cpu) return parse_cpus(text);
  if (resource == Resource::Gpu || resource == Resource::Pods) return parse_count(text);
  return parse_bytes(text);
}

std::string exact_amount(Resource resource, std::int64_t amount) {
  if (resource == Resource::Cpu) return format_cpus(amount);
  if (resource == Resource::Gpu || resource == Resource::Pods) return std::to_string(amount);
  return exact_bytes(amount);
}

std::int64_t parse_percent(std::string_view text) {
  const auto [number, unit] = read(text, "a percentage, such as 5%");
  if (unit != "%") refuse(text, "is not a percentage: write it with the sign, as in 5%");
  return times(number, kMillionthsPerPercent, 100 * kMillionthsPerPercent, text, "100%");
}

std::string exact_percent(std::int64_t millionths) {
  return Decimal::from_attos(Int128{millionths} * (Decimal::kOne / kMillionthsPerPercent)).str() +
         "%";
}

Duration parse_duration(std::string_view text) {
  constexpr Duration kLongest = days(36'500);
  Duration total{};
  std::string_view rest = text;
  do {
    const auto [number, tail] = read(rest, "a duration, such as 60s, 10m or 90d");
    const std::string_view unit = tail.substr(0, tail.find_first_of("0123456789. "));
    const Duration size = size_of_time_unit(unit, text);
    total += Duration(times(number, size.count(), (kLongest - total).count(), text, "100 years"));
    rest = tail.substr(unit.size());
  } while (!rest.empty());
  return total;
}

std::string exact_duration(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  const TimeUnit& unit = *std::find_if(kTimes.begin() + 1, kTimes.end(), [&](const TimeUnit& u) {
    return duration % u.size == Duration::zero();
  });
  return fmt::format("{}{}", duration / unit.size, unit.names.front());
}

}  // namespace bidgate::text
