// Whether each GPU can be sold.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "bidgate/policy/price.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {
namespace {

std::set<Card> installed_cards(const Facts& facts) {
  std::set<Card> cards;
  for (const NodeFacts& each : *facts.nodes) {
    if (each.node.exclusion == Exclusion::NotAkash) continue;
    for (const InstalledCards& installed : each.node.hardware.cards) cards.insert(installed.card);
  }
  return cards;
}

// The provider offers a vendor's GPUs only where a label names one of its cards.
bool has_unlabelled_gpus(const Node& node) {
  const std::vector<InstalledCards>& cards = node.hardware.cards;
  if (cards.empty()) return node.allocatable.gpus + node.passthrough_gpus > 0;
  const std::int64_t amd = node.amd_gpus.value_or(0);
  const auto amd_labels = std::ranges::count_if(
      cards, [](const InstalledCards& each) { return each.card.vendor == kAmd; });
  const bool two_vendors = amd > 0 && amd < node.allocatable.gpus;
  return two_vendors && (amd_labels == 0 || amd_labels == std::ssize(cards));
}

// An order names a model, and perhaps its ram and its interface. The provider bids only if it has
// the attribute for just that, so each way of asking needs its own. The model's alone comes first.
Strings attributes_for(const Card& card) {
  Strings keys{fmt::format("capabilities/gpu/vendor/{}/model/{}", card.vendor, card.model)};
  if (!card.ram.empty()) keys.push_back(fmt::format("{}/ram/{}", keys.front(), card.ram));
  if (card.interface.empty()) return keys;
  for (const std::string& key : Strings(keys))
    keys.push_back(fmt::format("{}/interface/{}", key, card.interface));
  return keys;
}

// Helm replaces a list whole, so this names those that the provider has too.
std::string command_that_adds(const std::set<std::string>& keys, const Facts& facts) {
  text::JsonWriter json;
  json.begin_array();
  const auto add = [&](const std::string& key, std::string_view value) {
    json.begin_object().member("key", key).member("value", value).end_object();
  };
  for (const auto& [key, value] : facts.provider->attributes) {
    if (!keys.contains(key)) add(key, value);
  }
  for (const std::string& key : keys) add(key, "true");
  return fmt::format("{} --set-json {}",
                     provider_upgrade(facts.releases.provider, facts.provider->chart_version),
                     text::shell_word("attributes=" + json.end_array().take()));
}

// Only the admin knows the price, so the command stops until a variable has it.
std::string price_flag(const std::string& model) {
  std::string variable = "USD_";
  for (const unsigned char c : model)
    variable += std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return fmt::format("--set {}\"${{{}:?set it to the price a month}}\"",
                     text::shell_word("config.pricing.usd_per_month.gpu." + model + '='), variable);
}

}  // namespace

Outcome check_gpu_labels(const Facts& facts) {
  Strings unlabelled;
  Strings unusable;
  bool any = false;
  for (const NodeFacts& each : *facts.nodes) {
    const Node& node = each.node;
    if (node.exclusion != Exclusion::None) continue;
    const bool has_gpus = node.allocatable.gpus + node.passthrough_gpus > 0;
    any = any || has_gpus;
    if (has_unlabelled_gpus(node)) unlabelled.push_back(node.name);
    if (!has_gpus && !node.hardware.cards.empty()) unusable.push_back(node.name);
  }
  if (!unlabelled.empty()) {
    return Finding{
        Verdict::Fail,
        fmt::format("GPUs of {} have no capability label, so they cannot be sold. Akash's "
                    "inventory operator labels the cards that its provider-configs list",
                    some_of(unlabelled)),
        {kubectl(facts.releases.provider, "rollout restart deployment operator-inventory")}};
  }
  if (!unusable.empty()) {
    return Finding{Verdict::Warn,
                   fmt::format("no GPU of {} is allocatable: look at the device plugin's pod",
                               some_of(unusable)),
                   {"kubectl get pods -A --field-selector spec.nodeName=" +
                    text::shell_word(unusable.front())}};
  }
  return any ? Outcome(fine("every node with GPUs has their labels")) : std::nullopt;
}

Outcome check_gpu_prices(const Facts& facts) {
  const std::set<Card> cards = installed_cards(facts);
  if (cards.empty()) return std::nullopt;
  const policy::Pricing& pricing = facts.config->settings->pricing;
  Strings names;
  std::set<std::string> flags;
  for (const Card& card : cards) {
    if (policy::listed_gpu_rate(card, pricing)) continue;
    names.push_back(describe(card));
    flags.insert(price_flag(card.model));
  }
  if (names.empty()) return fine("every installed GPU model has a price");
  Finding finding{
      Verdict::Fail,
      fmt::format(
          "pricing.usd_per_month.gpu has no price for {}, which would go for {} USD a month",
          some_of(names), policy::gpu_rate({}, pricing).str())};
  if (facts.is_at(Stage::InCluster)) {
    finding.cure = {upgrade_with(facts, fmt::to_string(fmt::join(flags, " ")))};
  } else if (!facts.config_file.empty()) {
    finding.cure = {"${EDITOR:-vi} " + text::shell_word(facts.config_file)};
  }
  return finding;
}

Outcome check_gpu_attributes(const Facts& facts) {
  std::set<std::string> unsold;
  std::set<std::string> missing;
  const std::set<Card> cards = installed_cards(facts);
  if (cards.empty()) return std::nullopt;
  for (const Card& card : cards) {
    Strings keys = attributes_for(card);
    const auto had = std::erase_if(keys, [&](const std::string& key) {
      return std::ranges::count(facts.provider->attributes, std::pair(key, std::string("true"))) >
             0;
    });
    if (had == 0) unsold.insert(keys.front());
    missing.insert(keys.begin(), keys.end());
  }
  if (missing.empty()) return fine("the provider has an attribute for each way to order its GPUs");
  const std::set<std::string>& named = unsold.empty() ? missing : unsold;
  return Finding{
      unsold.empty() ? Verdict::Warn : Verdict::Fail,
      fmt::format("the provider lacks the attribute {}, so it refuses {}. Adding attributes "
                  "restarts it. Put them in its file of values too",
                  some_of({named.begin(), named.end()}),
                  unsold.empty() ? "orders that name just that" : "every order for such a GPU"),
      {command_that_adds(missing, facts)}};
}

}  // namespace bidgate::setup
