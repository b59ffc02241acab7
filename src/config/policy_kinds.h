#pragma once

// The kinds of value that rules and prices are made of.

#include <cctype>

#include "bidgate/text/strings.h"
#include "kinds.h"
#include "price_list.h"

namespace bidgate::config {

inline constexpr std::array kCpuAndMemory{Resource::Cpu, Resource::Memory};
inline constexpr std::array kAllButPods{Resource::Cpu, Resource::Memory, Resource::EphemeralStorage,
                                        Resource::Gpu};
inline constexpr std::array<std::string_view, 3> kOrderKinds{"all", "cpu_only", "gpu"};
inline constexpr std::array<std::string_view, 5> kMeasures{"cpu", "memory", "ephemeral_storage",
                                                           "persistent_storage", "gpu"};

constexpr auto amount(Resource resource) {
  return parsed([=](std::string_view text) { return text::parse_amount(resource, text); },
                [=](std::int64_t value) { return text::exact_amount(resource, value); });
}

constexpr auto reserved(Resource resource) {
  const auto parse = [=](std::string_view text) {
    // Far above any machine, and low enough that a reserve times a count stays within 64 bits.
    constexpr Resources kMost{100'000 * kMillisPerCpu, kGibibyte << 14, kGibibyte << 16};
    const std::int64_t asked = text::parse_amount(resource, text);
    if (asked <= kMost[resource]) return asked;
    throw InputError("is too large: the most is " + describe(resource, kMost[resource]));
  };
  return parsed(parse, amount(resource).spell);
}

// What a model leaves out is inherited.
struct ModelReserve {
  const Resources& inherited;

  void read(const Field& map, Resources& amounts, const Origin& origin) const {
    if (has_value(map)) allow_paths(map, {"cpu", "memory", "ephemeral_storage"});
    PerResource{policy::kReserved, reserved}.read(map, amounts = inherited, origin);
  }
  void write(Outline& map, const Resources& amounts) const {
    for (const Resource one : policy::kReserved) {
      if (one == Resource::EphemeralStorage && amounts[one] == inherited[one]) continue;
      write_value(reserved(one), map[name_of(one)], amounts[one]);
    }
  }
};

constexpr auto portion(Resource resource) {
  const auto parse = [=](std::string_view text) {
    if (text::trim(text).ends_with('%')) return policy::Portion{text::parse_percent(text), true};
    return policy::Portion{text::parse_amount(resource, text), false};
  };
  return parsed(parse, [=](policy::Portion part) {
    return part.millionths ? text::exact_percent(part.value) : amount(resource).spell(part.value);
  });
}

// The second of a ratio's two is given the first as `other`.
constexpr auto measure(const policy::Measure* other = nullptr) {
  constexpr auto kAny = choice<policy::Measure>(kMeasures);
  const auto parse = [=](const Field& field) {
    if (field.string() == "storage") {
      field.fail(R"("storage" is ambiguous: write ephemeral_storage or persistent_storage)");
    }
    if (other != nullptr && kAny.parse(field) == *other)
      field.fail("must differ from the resource");
    return kAny.parse(field);
  };
  return Scalar{parse, kAny.spell};
}

// A size, or thousandths of a CPU or GPU.
constexpr auto bound_on(const policy::Measure& what) {
  const auto like = [&what] {
    const bool is_size = what != policy::Measure::Cpu && what != policy::Measure::Gpu;
    return amount(is_size ? Resource::Memory : Resource::Cpu);
  };
  return Scalar{[=](const Field& field) { return like().parse(field); },
                [=](std::int64_t bound) { return like().spell(bound); }};
}

inline std::int64_t parse_overcommit(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  const std::int64_t percent = text::parse_count(text);
  if (percent <= kMaxOvercommitPercent) return Overcommit::factor_of_percent(percent);
  throw InputError(fmt::format("is too large: the most is {}", kMaxOvercommitPercent));
}

inline std::string parse_owner(std::string_view text) {
  constexpr std::size_t kMaxLength = 128;
  text = text::trim(text);
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (text.empty() || text.size() > kMaxLength || !std::ranges::all_of(text, fits)) {
    throw InputError(text::in_quotes(text) + " is not one address, such as akash1fxa9ss3dg6nq...");
  }
  return text::normal_address(text);
}

inline Decimal parse_discount(std::string_view text) {
  const Int128 millionths = text::parse_percent(text);
  return Decimal::from_attos(millionths * (Decimal::kOne / policy::kMillion));
}

inline constexpr auto kOrderKind = choice<policy::AppliesTo>(kOrderKinds);
inline constexpr auto kOvercommit = parsed(
    parse_overcommit, [](std::int64_t factor) { return std::to_string((factor - 1) * 100); });
inline constexpr auto kOwner = parsed(parse_owner, std::identity{});
inline constexpr auto kDiscount =
    parsed(parse_discount, [](Decimal share) { return (share * 100).str() + "%"; });
inline constexpr auto kUsd = parsed(parse_rate, &Decimal::str);

constexpr auto prices(std::string (*parse_name)(std::string_view), std::string_view example) {
  const auto expect = [=](const Field& map) {
    if (map.value().is_scalar()) map.fail(fmt::format("must list prices, as in {}", example));
    for (const Field& member : map.members()) {
      // Between braces, YAML reads "h100: 1,350" as a price of 1, and a key 350.
      if (!member && member.key().find_first_not_of("0123456789.") == std::string_view::npos) {
        member.fail("the price before this has a comma: write it without");
      }
    }
  };
  return ByName{parse_name, kUsd, expect};
}

inline void expect_models(const Field& map) {
  if (map.value().is_scalar()) map.fail("must list models, as in {h100: 8}");
}

// A contract: the usual prices, but for those that it names.
struct Agreement {
  const policy::Pricing& usual;

  void read(const Field& map, policy::Contract& contract, const Origin& origin) const {
    read_rows(map, contract = {.pricing = usual}, origin);
  }
  void write(Outline& map, const policy::Contract& contract) const {
    Outline inherited;
    Table{}.write(inherited, policy::Contract{.pricing = usual});
    Table{}.write(map, contract);
    map.leave_out(inherited);
  }
};

struct Curve {
  using Points = std::vector<policy::ScarcityPoint>;

  void read(const Field& map, Points& points, const Origin&) const {
    std::map<std::int64_t, Decimal> by_share;
    for (const Field& point : map.members()) {
      const std::int64_t share = parse_key(point, text::parse_percent);
      const Decimal multiplier = point.decimal();
      if (multiplier.is_zero() || multiplier > Decimal(1000)) {
        point.fail("a multiplier must be above 0 and at most 1000");
      }
      if (!by_share.emplace(share, multiplier).second) {
        point.fail("duplicate key: another one also means " + text::exact_percent(share));
      }
    }
    if (by_share.empty()) map.fail("needs at least one point, as in {70%: 1, 95%: 3}");
    for (const auto& [share, multiplier] : by_share) points.push_back({share, multiplier});
  }
  void write(Outline& map, const Points& points) const {
    for (const auto& [share, times] : points) map.add(text::exact_percent(share)).set(times.str());
  }
};

inline constexpr PerResource kScarcity{kAllButPods, [](Resource) { return Curve{}; }};

}  // namespace bidgate::config
