#include "bidgate/config/import.h"

#include <fmt/core.h>

#include "bidgate/config/fetched.h"
#include "bidgate/config/url.h"
#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"
#include "chain_values.h"
#include "differences.h"
#include "given.h"
#include "gpu_mappings.h"
#include "outline.h"
#include "price_list.h"

namespace bidgate::config {
namespace {

// The stock script keeps its last list, and its last price of AKT, until the provider restarts.
constexpr std::string_view kLongOutage = "30d";

std::vector<std::string_view> keys_that_matter() {
  std::vector<std::string_view> keys(kRateKeys.begin(), kRateKeys.end());
  keys.insert(keys.end(), {kGpuMappingsKey, kScriptKey, kAllowListKey, "overcommit_pct_cpu",
                           "overcommit_pct_mem", "overcommit_pct_storage", "ipoperator"});
  return keys;
}

// `rate` starts as the stock script's default.
void import_rate(Decimal& rate, std::string_view key, const PriceScript& script,
                 HelmValues& values) {
  const Given given(values, script, key);
  const Decimal usual = rate;
  if (given && stands_for_no_price(given.text())) {
    given.warn(fmt::format("{} is no price, so the config has the default, {}.", given.text(),
                           rate.str()));
  } else if (given) {
    rate = given.parse([](std::string_view text) { return parse_rate(digits_only(text)); });
    given.tell_if_carried(rate.str(), rate == usual);
  }
  const Field field = values[key];
  if (field.value().kind == text::Value::Kind::Number && !reaches_script(field) &&
      !rate.is_zero()) {
    values.warn(field, fmt::format("to Helm a bare 0 is not set, so this config charges {0}. To "
                                   "charge nothing, change that {0} to 0.",
                                   rate.str()));
  }
}

policy::Rates import_gpu_rates(const PriceScript& script, HelmValues& values) {
  const Given every(values, script, kEveryGpuRate);
  if (!every) {
    const Given list(values, script, kGpuMappingsKey);
    const policy::Rates rates = import_gpu_mappings(list);
    if (list.by_script()) list.tell_if_carried(text::in_quotes(list.text()));
    return rates;
  }
  if (const Field list = values[kGpuMappingsKey]; reaches_script(list)) {
    values.warn(list, "the script has one rate for every GPU, so this is left out.");
  }
  const Decimal rate = every.parse(parse_rate);
  if (const Decimal least = policy::gpu_rate({}, {}); rate < least) {
    every.warn(
        fmt::format("{0} is not carried over, since a card that is not listed sells for at "
                    "least {1}. List each of your models at {0} under "
                    "pricing.usd_per_month.gpu.",
                    rate.str(), least.str()));
    return {};
  }
  every.tell_if_carried(rate.str());
  return {{std::string(kAnyGpu), rate}};
}

policy::Pricing import_pricing(const PriceScript& script, HelmValues& values) {
  policy::Pricing pricing;
  const std::array<Decimal*, kRateKeys.size()> rates{&pricing.cpu,
                                                     &pricing.memory,
                                                     &pricing.ephemeral_storage,
                                                     &pricing.storage["beta1"],
                                                     &pricing.storage["beta2"],
                                                     &pricing.storage["beta3"],
                                                     &pricing.endpoint,
                                                     &pricing.ip};
  for (std::size_t at = 0; at < rates.size(); ++at) {
    import_rate(*rates.at(at), kRateKeys.at(at), script, values);
  }
  pricing.gpu = import_gpu_rates(script, values);
  if (const Given akt(values, script, kFixedAktPrice); akt) {
    pricing.akt_usd = akt.parse(parse_akt_usd);
    akt.tell_if_carried(pricing.akt_usd->str());
  }
  if (const Given given(values, script, kBlocksAMonth); given) {
    const std::int64_t blocks = std::stoll(given.text());
    given.tell_if_carried(given.text(), blocks == pricing.blocks_per_month);
    pricing.blocks_per_month = blocks;
  }
  return pricing;
}

void add_akt_feeds(Outline& akt) {
  const auto add = [&](std::string_view url, std::string_view pointer) {
    Outline& feed = akt["feeds"].add_item();
    feed["url"].set(url);
    feed["pointer"].set(pointer);
  };
  add("https://api.diadata.org/v1/assetQuotation/Osmosis/"
      "ibc-C2CFB1C37C146CF95B0784FD518F8030FEFC76C5800105B1742FB65FFE65F873",
      "/Price");
  add("https://api.coingecko.com/api/v3/simple/price?ids=akash-network&vs_currencies=usd",
      "/akash-network/usd");
  akt["max_age"].set(kLongOutage);
}

// As curl takes it: the scheme may be in capitals, and is http if there is none.
std::string parse_curl_url(std::string_view written) {
  const std::string url(text::trim(written));
  const std::size_t colon = url.find_first_of(":/?#");
  if (colon == url.npos || url.substr(colon, 2) != ":/") return parse_url("http://" + url);
  const std::size_t host = std::min(url.find_first_not_of('/', colon + 1), url.size());
  return parse_url(text::lower(url.substr(0, colon)) + "://" + url.substr(host));
}

// Returns whether there is one.
bool import_allow_list(Outline& owners, const Given& url) {
  if (!url || text::trim(url.text()).empty()) {
    url.tell_if_carried("nothing", true);
    return false;
  }
  owners["allow_url"].set(url.parse(parse_curl_url));
  owners["max_age"].set(kLongOutage);
  url.tell_if_carried("a URL");
  return true;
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

}  // namespace

Imported import_helm_values(std::string_view yaml) {
  HelmValues values(yaml, keys_that_matter());
  const PriceScript script = read_price_script(values, stock_history());
  const policy::Settings settings{.reserve = {.per_idle_gpu = {.adaptive = true}},
                                  .pricing = import_pricing(script, values)};
  Outline root = outline_of(settings);
  root["mode"].clear();  // The chart's config.mode sets it.
  if (!settings.pricing.akt_usd) add_akt_feeds(root["pricing"]["akt"]);
  const bool has_list = import_allow_list(root["owners"], {values, script, kAllowListKey});

  Outline& overcommit = root["provider"]["overcommit_pct"];
  import_overcommit(overcommit["cpu"], values["overcommit_pct_cpu"], values);
  import_overcommit(overcommit["memory"], values["overcommit_pct_mem"], values);
  import_overcommit(overcommit["storage"], values["overcommit_pct_storage"], values);
  if (const std::string flag = text::lower(values["ipoperator"].string_or(""));
      flag == "true" || flag == "yes" || flag == "on") {
    root["provider"]["ip_operator_url"].set("http://operator-ip.akash-services:8080/usage");
  }
  import_chain(root["chain"], values);
  return {root.yaml(), values.take_warnings(),
          differences_from(script, settings.pricing, has_list)};
}

}  // namespace bidgate::config
