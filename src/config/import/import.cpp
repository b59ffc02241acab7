#include "bidgate/config/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/config/url.h"
#include "bidgate/text/strings.h"
#include "fields.h"
#include "gpu_mappings.h"
#include "outline.h"
#include "price_list.h"
#include "price_script.h"

namespace bidgate::config {
namespace {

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
