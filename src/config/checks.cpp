#include "checks.h"

#include <fmt/core.h>

#include <algorithm>

namespace bidgate::config {
namespace {

void refuse_open_server(const Field& map, const Server& server) {
  if (!server.token_file.empty() || server.listen.loopback()) return;
  map["listen"].fail(fmt::format(
      "{} is not a loopback address, so server.token_file is required: tenants' pods can reach it",
      server.listen.str()));
}

// Whether both cannot be bound at once.
bool collide(const ListenAddress& a, const ListenAddress& b) {
  const auto is_wildcard = [](std::string_view host) { return host == "0.0.0.0" || host == "::"; };
  return a.port != 0 && a.port == b.port &&
         (a.host == b.host || is_wildcard(a.host) || is_wildcard(b.host));
}

void refuse_shared_ports(const Field& root, const Config& config) {
  const auto& webhook = config.webhook;
  if (webhook && collide(webhook->listen, config.server.listen)) {
    root["webhook"]["listen"].fail("needs a port of its own, and server.listen has this one");
  }
  if (const auto& open = config.public_listener) {
    if (collide(open->listen, config.server.listen) ||
        (webhook && collide(open->listen, webhook->listen))) {
      root["public"]["listen"].fail("needs a port of its own, and another listener has this one");
    }
  }
}

void refuse_crossed_sizes(const Field& map, const policy::Limits& limits) {
  for (const auto& [resource, least] : limits.replica_min) {
    const auto most = limits.replica_max.find(resource);
    if (most != limits.replica_max.end() && least > most->second) {
      map["min"][name_of(resource)].fail("is above the max");
    }
  }
}

// When only one of the two is given, the other follows it.
void settle_freshness(const Field& map, Freshness& freshness) {
  if (!map["refresh"]) freshness.refresh = std::min(freshness.refresh, freshness.max_age / 2);
  if (!map["max_age"]) freshness.max_age = std::max(freshness.max_age, freshness.refresh * 3);
  if (freshness.max_age <= freshness.refresh) {
    map["max_age"].fail("must be longer than refresh, or orders are declined between fetches");
  }
}

}  // namespace

void settle(const Field& root, Whole& whole) {
  auto& [config, settings] = whole;
  const Field akt = root["pricing"]["akt"];
  refuse_crossed_sizes(root["limits"]["per_replica"], settings.limits);
  if (config.journal && config.journal->path.empty()) config.journal.reset();
  settle_freshness(root["owners"], config.owner_lists.freshness);
  settle_freshness(akt, config.akt.freshness);
  if (!config.akt.feeds.empty() && settings.pricing.akt_usd) {
    akt["usd"].fail("is a fixed rate: remove it, or the feeds");
  }
  refuse_open_server(root["server"], config.server);
  refuse_shared_ports(root, config);
}

void settle(const Field& map, Chain& chain) {
  if (chain.rpc_url.empty()) {
    map["rpc_url"].fail("is missing: name the provider's node, such as http://akash-node-1:26657");
  }
  if (chain.provider.empty())
    map["provider"].fail("is missing: give the provider's akash1 address");
}

void settle(const Field& map, Webhook& webhook) {
  if (webhook.cert_file.empty() || webhook.key_file.empty()) {
    map[webhook.cert_file.empty() ? "cert_file" : "key_file"].fail(
        "is missing: Kubernetes calls a webhook over TLS only");
  }
  if (!webhook.secret_file.empty() || webhook.listen.loopback()) return;
  map["listen"].fail(fmt::format(
      "{} is not a loopback address, so webhook.secret_file is required: any pod can reach it",
      webhook.listen.str()));
}

void settle(const Field& map, Public& open) {
  auto& [per_second, burst, total] = open.rate_limit;
  if (!map["rate_limit"]["burst"]) burst = std::max(burst, per_second);
  if (!map["rate_limit"]["total_per_second"]) total = std::max(total, per_second);
}

void settle(const Field& map, Journal&) {
  if (!map["path"]) map["path"].fail("is missing: name a file, such as journal.db");
}

void settle(const Field& map, Failover& failover) {
  if (!failover.lease) map["lease"].fail("is missing: name a Lease, as namespace/name");
}

void settle(const Field& map, policy::Ratio& ratio) {
  if (!ratio.min && !ratio.max) map.fail("needs a min, a max or both");
  if (ratio.min && ratio.max && *ratio.min > *ratio.max) map["min"].fail("is above the max");
}

void settle(const Field& map, policy::Contract&) {
  if (!has_value(map["usd_per_month"]) && !has_value(map["keep_gpus"])) {
    map.fail("needs keep_gpus, usd_per_month or both");
  }
}

}  // namespace bidgate::config
