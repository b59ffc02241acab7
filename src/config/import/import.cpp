#include "bidgate/config/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/config/url.h"
#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"
#include "helm_values.h"
#include "outline.h"
#include "price_list.h"
#include "price_script.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kGpuMappingsKey = "price_target_gpu_mappings";
constexpr std::array<std::string_view, 15> kKeys{"price_target_cpu",
                                                 "price_target_memory",
                                                 "price_target_hd_ephemeral",
                                                 "price_target_hd_pers_hdd",
                                                 "price_target_hd_pers_ssd",
                                                 "price_target_hd_pers_nvme",
                                                 "price_target_endpoint",
                                                 "price_target_ip",
                                                 kGpuMappingsKey,
                                                 kScriptKey,
                                                 "whitelist_url",
                                                 "overcommit_pct_cpu",
                                                 "overcommit_pct_mem",
                                                 "overcommit_pct_storage",
                                                 "ipoperator"};

// By name as written, spaces included. The last of a name wins.
policy::Rates read_pairs(HelmValues& values, const Field& field) {
  if (!field.value().is_scalar()) {
    field.fail(R"(must be one line, as in "a100=950,h100=1350": the stock script reads no price )"
               "from a list or a map");
  }
  // The chart writes the text between double quotes, where a line break becomes a space.
  std::string line = field.string();
  std::ranges::replace(line, '\n', ' ');
  // Warnings quote the entries.
  if (line.find("key:") != line.npos || line.find("keysecret:") != line.npos) {
    field.fail("has taken in a line of the wallet: check the indentation and quotes below it");
  }

  policy::Rates pairs;
  for (const std::string_view pair : text::split(line, ',')) {
    if (pair.empty() || pair.starts_with('=')) {
      const std::string_view rest = std::string_view(line).substr(pair.data() - line.data());
      if (rest.find('=') == std::string_view::npos) break;
      values.warn(field, text::in_quotes(rest) +
                             " can never match: the stock script stops at an entry with no name, "
                             "and so did this import.");
      break;
    }
    if (text::trim(pair).empty()) continue;
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos || text::trim(pair.substr(equals + 1)).empty()) {
      values.warn(field, text::in_quotes(pair) + " can never match: it has no =PRICE.");
      continue;
    }
    const std::string name(pair.substr(0, equals));
    try {
      if (!pairs.insert_or_assign(name, parse_rate(digits_only(pair.substr(equals + 1)))).second) {
        values.warn(field, text::in_quotes(name) + " is listed twice, and the last one counts.");
      }
    } catch (const InputError& error) {
      field.fail(fmt::format("the price of {}: {}", text::in_quotes(name), error.what()));
    }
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

// The rates that price each card as the stock script does. It compares names letter for letter,
// so a mapping that is spelt otherwise than orders are only ever counts as the highest price.
policy::Rates import_gpu_mappings(HelmValues& values) {
  const Field field = values[kGpuMappingsKey];
  if (!reaches_script(field)) return {};
  const policy::Rates pairs = read_pairs(values, field);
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
      values.warn(field, fmt::format("{} can never match{} counts only towards the highest price, "
                                     "as it does for the stock script.",
                                     text::in_quotes(name), advice));
      // That card sells for the highest price anyway.
      if (rate == unlisted && !key.empty() && key.find('.') == key.npos && !pairs.contains(key)) {
        pricing.gpu[key] = rate;
      }
      continue;
    }
    pricing.gpu[key] = rate;
    if (key == kAnyGpu && rate != unlisted) {
      values.warn(field, fmt::format(R"("*" is no fallback, and can never match a card. One that )"
                                     "is not listed sells for {}, not {}.",
                                     unlisted.str(), rate.str()));
    } else if (!looks_like_a_model(key)) {
      values.warn(field, text::in_quotes(key) +
                             " can never match, unless your nodes' labels "
                             "spell it so. Models look like rtx4090 or a100.");
    }
  }
  if (policy::gpu_rate({}, pricing) != unlisted) pricing.gpu[std::string(kAnyGpu)] = unlisted;
  return pricing.gpu;
}

// `rate` starts as the stock script's default.
void import_rate(Decimal& rate, const Field& field, const ScriptRates& script, HelmValues& values) {
  if (const auto own = script.find(field.path()); own != script.end()) {
    const bool counts = own->second.fixed || !reaches_script(field);
    if (counts && (own->second.rate != rate || reaches_script(field))) {
      values.warn(values[kScriptKey],
                  fmt::format("is customised: it sets {} to {} itself, which is carried over.",
                              field.path(), own->second.rate.str()));
    }
    rate = own->second.rate;
    if (own->second.fixed) return;
  }
  if (reaches_script(field)) {
    rate = field.parse([](std::string_view text) { return parse_rate(digits_only(text)); });
  } else if (field.value().kind == text::Value::Kind::Number && !rate.is_zero()) {
    values.warn(field, fmt::format("to Helm a bare 0 is not set, so the script charges {0}, and so "
                                   "does this config. To charge nothing, change that {0} to 0.",
                                   rate.str()));
  }
}

policy::Pricing import_pricing(HelmValues& values) {
  const ScriptRates script = inspect_script(values);
  policy::Pricing pricing;
  const auto import = [&](std::string_view key, Decimal& rate) {
    import_rate(rate, values[key], script, values);
  };
  import("price_target_cpu", pricing.cpu);
  import("price_target_memory", pricing.memory);
  import("price_target_hd_ephemeral", pricing.ephemeral_storage);
  import("price_target_hd_pers_hdd", pricing.storage["beta1"]);
  import("price_target_hd_pers_ssd", pricing.storage["beta2"]);
  import("price_target_hd_pers_nvme", pricing.storage["beta3"]);
  import("price_target_endpoint", pricing.endpoint);
  import("price_target_ip", pricing.ip);
  pricing.gpu = import_gpu_mappings(values);
  return pricing;
}

void import_overcommit(Outline& percentage, const Field& field, HelmValues& values) {
  if (!reaches_script(field)) return;
  field.parse(digits_only);
  const std::int64_t percent = field.integer(0, kMaxOvercommitPercent);
  percentage.set(std::to_string(percent));
  if (percent % 100 == 0) return;
  values.warn(field, fmt::format("the provider counts whole hundreds only, so {} acts as {}, for "
                                 "it and for bidgate.",
                                 percent, percent - percent % 100));
}

std::vector<std::string> differences_from_stock(const policy::Pricing& pricing) {
  const auto dearest =
      std::ranges::max_element(pricing.storage, {}, &policy::Rates::value_type::second);
  std::vector<std::string> differences{
      fmt::format("A `ram` volume was free. It now costs {} a GiB, as memory does.",
                  pricing.memory.str()),
      fmt::format("Storage of class `default` was free. It now costs {} a GiB, the highest rate, "
                  "unless you list it under pricing.usd_per_month.storage.",
                  dearest->second.str()),
      "An order in which no service has a volume was priced at 0. It is now priced as usual."};
  if (!pricing.gpu.empty()) {
    differences.emplace_back(
        "An order for any model paid the `*` price, or else the highest. It now pays the price of "
        "the card that it gets.");
  }
  const auto names_a_variant = [](const auto& entry) {
    return entry.first.find('.') != std::string::npos;
  };
  if (std::ranges::any_of(pricing.gpu, names_a_variant)) {
    differences.insert(
        differences.end(),
        {"A tenant who names no ram or interface paid the bare model's price, or else the highest. "
         "They now pay the price of the card that they get.",
         "A `model.interface` price was skipped when the order also named ram. It now comes "
         "before the bare model's.",
         "The ram and interface of AMD cards were ignored. They now count, as NVIDIA's do."});
  }
  differences.insert(
      differences.end(),
      {"Orders in uakt are declined until pricing.akt has a rate or feeds. The script called the "
       "feeds by itself; docs/config.md lists them. New deployments pay in uact.",
       "Orders that would take the CPU, memory or disk that idle GPUs are likely to need are "
       "declined. Set `mode: observe` to see which, and bid on them all the same."});
  return differences;
}

}  // namespace

Imported import_helm_values(std::string_view yaml) {
  HelmValues values(yaml, kKeys);
  const policy::Settings settings{.reserve = {.per_idle_gpu = {.adaptive = true}},
                                  .pricing = import_pricing(values)};
  Outline root = outline_of(settings);

  Outline& overcommit = root["provider"]["overcommit_pct"];
  import_overcommit(overcommit["cpu"], values["overcommit_pct_cpu"], values);
  import_overcommit(overcommit["memory"], values["overcommit_pct_mem"], values);
  import_overcommit(overcommit["storage"], values["overcommit_pct_storage"], values);
  if (const std::string flag = text::lower(values["ipoperator"].string_or(""));
      flag == "true" || flag == "yes" || flag == "on") {
    root["provider"]["ip_operator_url"].set("http://operator-ip.akash-services:8080/usage");
  }
  std::vector<std::string> differences = differences_from_stock(settings.pricing);
  if (const Field url = values["whitelist_url"]; reaches_script(url) && !read_text(url).empty()) {
    root["owners"]["allow_url"].set(url.parse(parse_url));
    differences.emplace_back(
        "An address after a # in the allow list got bids. It no longer does. The list must be "
        "plain text, and not a web page that shows it.");
  }
  return {root.yaml(), values.take_warnings(), std::move(differences)};
}

}  // namespace bidgate::config
