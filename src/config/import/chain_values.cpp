#include "chain_values.h"

#include <fmt/core.h>

#include "bidgate/config/address.h"
#include "bidgate/config/url.h"
#include "bidgate/text/strings.h"

// YAML joins an indented line to the value above, and that line may be the wallet's. So a value is
// copied only if it has the right form, and no warning quotes one.

namespace bidgate::config {
namespace {

constexpr std::string_view kChartsNode = "https://akash-rpc.polkachu.com:443";

// A value that cannot be used is no reason to import no prices.
struct Attempt {
  std::string value;
  std::string fault;
};

Attempt try_reading(const Field& field, std::string (*parse)(std::string_view)) try {
  if (!field) return {.fault = "is not set"};
  if (!field.value().is_scalar()) return {.fault = "is a list or a map"};
  if (field.string().size() > kMaxTextBytes) return {.fault = "is too long"};
  return {parse(field.string())};
} catch (const InputError& error) {
  return {.fault = error.what()};
}

std::string parse_network_name(std::string_view text) {
  constexpr std::size_t kLongest = 50;  // CometBFT's limit.
  const std::string_view name = text::trim(text);
  if (name.size() <= kLongest &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == name.npos) {
    return std::string(name);
  }
  throw InputError("is not a network's name, such as akashnet-2");
}

}  // namespace

void import_chain(Outline& chain, HelmValues& values) {
  const Field node = values["node"];
  const bool by_default = node.key().empty();
  const Attempt url =
      by_default ? Attempt{std::string(kChartsNode)} : try_reading(node, parse_rpc_url);
  // To the chart, `from` only names the wallet's key. Most admins use its address as that name.
  const Attempt from = try_reading(values["from"], parse_account);

  const auto refuse = [&](const Field& field, std::string_view what, const Attempt& read) {
    if (read.fault.empty()) return;
    values.warn(
        field,
        fmt::format("is not {}, so the chain is not followed. It {}. To follow the "
                    "chain, add `chain: {{rpc_url: {}, provider: {}}}` to this config.",
                    what, read.fault, url.value.empty() ? "URL" : redacted_rpc_url(url.value),
                    from.value.empty() ? "ADDRESS" : from.value));
  };
  refuse(node, "the URL of an RPC node", url);
  refuse(values["from"], "the provider's address", from);
  if (names_own_machine(url.value)) {
    values.warn(
        node,
        "is the provider's own pod or machine. In bidgate's pod it would be bidgate itself, "
        "so give chain.rpc_url the node's Service, such as http://akash-node-1:26657.");
  }
  if (url.value.empty() || from.value.empty()) return;

  const Field chainid = values["chainid"];
  const Attempt network = try_reading(chainid, parse_network_name);
  chain["rpc_url"].set(url.value);
  chain["provider"].set(from.value);
  chain["network"].set_if_any(network.value);
  if (chainid && !network.fault.empty()) {
    values.warn(chainid, network.fault +
                             ", so chain.network is left out. bidgate will follow the "
                             "first network that it sees.");
  }
  if (by_default) {
    values.warn(node, fmt::format("is not set, so the provider uses its chart's public node, {}. "
                                  "bidgate will follow the chain there too.",
                                  kChartsNode));
  }
}

}  // namespace bidgate::config
