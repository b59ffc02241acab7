#include "gpu_mappings.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"
#include "price_list.h"

namespace bidgate::config {
namespace {

// By name as written, spaces included. The last of a name wins.
policy::Rates read_pairs(const Given& list) {
  if (!list.is_one_value()) {
    list.fail(R"(must be one line, as in "a100=950,h100=1350": the stock script reads no price )"
              "from a list or a map");
  }
  // The chart writes the text between double quotes, where a line break becomes a space.
  std::string line = list.text();
  std::ranges::replace(line, '\n', ' ');
  // Warnings quote the entries.
  if (line.find("key:") != line.npos || line.find("keysecret:") != line.npos) {
    list.fail("has taken in a line of the wallet: check the indentation and quotes below it");
  }

  policy::Rates pairs;
  std::vector<std::string_view> unpriced;
  for (const std::string_view pair : text::split(line, ',')) {
    if (pair.empty() || pair.starts_with('=')) {
      const std::string_view rest = std::string_view(line).substr(pair.data() - line.data());
      if (rest.find('=') == std::string_view::npos) break;
      list.warn(text::in_quotes(rest) +
                " can never match: the stock script stops at an entry with no name, "
                "and so did this import.");
      break;
    }
    if (text::trim(pair).empty()) continue;
    const std::size_t equals = pair.find('=');
    const std::string name(pair.substr(0, equals));
    const std::string_view price = equals == pair.npos ? "" : text::trim(pair.substr(equals + 1));
    if (price.empty() || stands_for_no_price(price)) {
      pairs.erase(name);
      unpriced.push_back(pair);
      continue;
    }
    try {
      if (!pairs.insert_or_assign(name, parse_rate(digits_only(price))).second) {
        list.warn(text::in_quotes(name) + " is listed twice, and the last one counts.");
      }
    } catch (const InputError& error) {
      list.fail(fmt::format("the price of {}: {}", text::in_quotes(name), error.what()));
    }
  }
  for (const std::string_view pair : unpriced) {
    list.warn(
        fmt::format("{} is left out: it names no price. A card that is not listed sells for {}.",
                    text::in_quotes(pair), policy::gpu_rate({}, {.gpu = pairs}).str()));
  }
  return pairs;
}

// How orders spell it, and else why they do not.
struct Spelling {
  std::string key;
  std::string problem;
};

Spelling spelling_of(std::string_view name) {
  try {
    return {parse_gpu_price_key(name)};
  } catch (const InputError& error) {
    return {"", error.what()};
  }
}

// Akash's models are letters and digits, with at least one of each: rtx4090, not 4090 or rtx-4090.
bool looks_like_a_model(std::string_view key) {
  const std::string_view model = key.substr(0, key.find('.'));
  return model.find_first_not_of("0123456789") != model.npos &&
         model.find_first_of("-_") == model.npos;
}

}  // namespace

policy::Rates import_gpu_mappings(const Given& list) {
  if (!list) return {};
  const policy::Rates pairs = read_pairs(list);
  const Decimal unlisted = policy::gpu_rate({}, {.gpu = pairs});

  policy::Pricing pricing;
  for (const auto& [name, rate] : pairs) {
    const auto [key, problem] = spelling_of(name);
    if (key.empty() || key != name) {
      const std::string advice =
          key.empty() ? fmt::format(": {}. It", problem)
                      : fmt::format(
                            ", since orders spell it \"{0}\". To charge {1}, list "
                            "`{0}: {1}` under pricing.usd_per_month.gpu. Until then it",
                            key, rate.str());
      list.warn(fmt::format("{} can never match{} counts only towards the highest price.",
                            text::in_quotes(name), advice));
      // That card sells for the highest price anyway.
      if (rate == unlisted && !key.empty() && key.find('.') == key.npos && !pairs.contains(key)) {
        pricing.gpu[key] = rate;
      }
      continue;
    }
    pricing.gpu[key] = rate;
    if (key == kAnyGpu && rate != unlisted) {
      list.warn(fmt::format(R"("*" is no fallback, and can never match a card. One that )"
                            "is not listed sells for {}, not {}.",
                            unlisted.str(), rate.str()));
    } else if (!looks_like_a_model(key)) {
      list.warn(text::in_quotes(key) +
                " can never match, unless your nodes' labels "
                "spell it so. Models look like rtx4090 or a100.");
    }
  }
  if (policy::gpu_rate({}, pricing) != unlisted) pricing.gpu[std::string(kAnyGpu)] = unlisted;
  return pricing.gpu;
}

}  // namespace bidgate::config
