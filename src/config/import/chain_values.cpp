#include "chain_values.h"

#include <fmt/core.h>

#include "bidgate/config/url.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kChartsNode = "https://akash-rpc.polkachu.com:443";

// A value that cannot be used is no reason to import no prices.
std::string scalar_in(const Field& field) {
  return field.value().is_scalar() ? field.string_or("") : "";
}

// YAML joins an indented line to the value above, and that line may be the wallet's. So a value is
// copied only if it looks like a name, and no warning quotes one.
std::string plain_name(const Field& field) {
  constexpr std::size_t kLongest = 90;
  const std::string name = text::normal_address(text::trim(scalar_in(field)));
  const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == name.npos;
  return plain && name.size() <= kLongest ? name : "";
}

std::string rpc_url_in(const Field& node) try {
  const std::string url = parse_rpc_url(scalar_in(node));
  return url.size() <= kMaxTextBytes ? url : "";
} catch (const InputError&) {
  return {};
}

}  // namespace

void import_chain(Outline& chain, HelmValues& values) {
  const Field node = values["node"];
  const bool by_default = node.key().empty();
  const std::string url = by_default ? std::string(kChartsNode) : rpc_url_in(node);
  // To the chart, `from` only names the wallet's key. Most admins use its address as that name.
  const std::string from = plain_name(values["from"]);
  const bool is_address = from.starts_with("akash1") && from.find_first_of("-_") == from.npos;

  if (url.empty() || !is_address) {
    return values.warn(
        url.empty() ? node : values["from"],
        fmt::format("is not {}, so the chain is not followed. To follow it, add `chain: {{rpc_url: "
                    "{}, provider: {}}}` to this config.",
                    url.empty() ? "the URL of an RPC node" : "the provider's address",
                    url.empty() ? "URL" : redacted_rpc_url(url), is_address ? from : "ADDRESS"));
  }
  chain["rpc_url"].set(url);
  chain["provider"].set(from);
  chain["network"].set_if_any(plain_name(values["chainid"]));
  if (by_default) {
    values.warn(node, fmt::format("is not set, so the provider uses its chart's public node, {}. "
                                  "bidgate will follow the chain there too.",
                                  kChartsNode));
  }
}

}  // namespace bidgate::config
