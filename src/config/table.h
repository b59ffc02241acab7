#pragma once

// Every key of the config, in the order of a file. A row is the key, the member that it sets, its
// kind of value (*kinds.h) and its traits (rows.h). The member's own initialiser is the default.
// A member without a row does not compile. What ties several keys together is in checks.cpp.

#include "bidgate/config/address.h"
#include "bidgate/config/fetched.h"
#include "daemon_kinds.h"
#include "policy_kinds.h"

namespace bidgate::config {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr void freshness_rows(std::string_view under, Freshness& freshness, auto row) {
  row({under, "refresh"}, freshness.refresh, time_between(100ms, days(30)), kWrittenLast);
  row({under, "max_age"}, freshness.max_age, time_between(200ms, days(365)), kWrittenLast);
}

constexpr void rate_rows(std::string_view under, policy::Pricing& pricing, policy::Rates& storage,
                         policy::Rates& gpu, auto row) {
  row({under, "cpu"}, pricing.cpu, kUsd);
  row({under, "memory"}, pricing.memory, kUsd);
  row({under, "ephemeral_storage"}, pricing.ephemeral_storage, kUsd);
  row({under, "storage"}, storage, prices(parse_storage_class, "{beta3: 0.04}"), kWrittenLast);
  row({under, "endpoint"}, pricing.endpoint, kUsd);
  row({under, "ip"}, pricing.ip, kUsd);
  row({under, "gpu"}, gpu, prices(parse_gpu_price_key, "{a100: 950, h100: 1350}"), kWrittenLast);
}

constexpr void rows(Whole& whole, auto row) {
  auto& [config, settings] = whole;
  row(kNoKey, config.file, NotRead{});
  row(kNoKey, config.settings, NotRead{});
  row("mode", settings.mode, choice<policy::Mode>(policy::kModeNames), kOneHome);
  row("log_level", config.log_level, choice<LogLevel>(kLogLevels), kOneHome);

  Server& server = config.server;
  row("server.listen", server.listen, kListenAddress, kRestart);
  row("server.token_file", server.token_file, FilePath{}, kOneHome);
  row("server.token_file", server.token, Secret{server.token_file}, kReadLast);

  Cluster& cluster = config.cluster;
  row("cluster.kubeconfig", cluster.kubeconfig, FilePath{}, kRestart, kOneHome);
  row("cluster.snapshot", cluster.snapshot, FilePath{}, kRestart, kOneHome);
  row("cluster.max_staleness", cluster.max_staleness, time_between(1s, 24h), kDecides, kOneHome);

  Provider& provider = config.provider;
  row("provider.status_url", provider.status_url, Url{.takes_login = false}, kOneHome);
  row("provider.ip_operator_url", provider.ip_operator_url, Url{.takes_login = false});
  row("provider.poll_interval", provider.poll_interval, time_between(10ms, 1h));
  row("provider.overcommit_pct.cpu", settings.overcommit.cpu, kOvercommit, kWrittenLast);
  row("provider.overcommit_pct.memory", settings.overcommit.memory, kOvercommit, kWrittenLast);
  row("provider.overcommit_pct.storage", settings.overcommit.storage, kOvercommit, kWrittenLast);
  row("provider.refresh_pod", provider.refresh_pod,
      InNamespace{"a pod, such as akash-services/bidgate-0"}, kOneHome);

  row("chain", config.chain, Section{});
  row("holds.ttl", config.holds.ttl, time_between(100ms, 24h), kDecides);
  row("webhook", config.webhook, Section{}, kRestart, kReadLast);
  row("public", config.public_listener, Section{}, kRestart);
  row("journal", config.journal, Section{}, kRestart);
  row("failover", config.failover, Section{}, kRestart);

  policy::GpuReserve& gpu = settings.reserve.per_idle_gpu;
  policy::UpdateHeadroom& headroom = settings.reserve.update_headroom;
  policy::StorageReserve& storage = settings.reserve.per_idle_storage;
  row("reserve.per_idle_gpu", gpu.each, PerResource{policy::kReserved, reserved});
  row("reserve.per_idle_gpu.adaptive", gpu.adaptive, kFlag, kOneHome);
  row("reserve.per_idle_gpu.max_stranded_per_gpu", gpu.max_stranded_per_gpu, decimal_up_to(1000),
      kOneHome);
  row("reserve.per_idle_gpu.models", gpu.models, ByName{parse_gpu_model, ModelReserve{gpu.each}},
      kOneHome);
  row("reserve.update_headroom.cpu", headroom.cpu, portion(Resource::Cpu), kOffAtZero);
  row("reserve.update_headroom.memory", headroom.memory, portion(Resource::Memory), kOffAtZero);
  row("reserve.update_headroom.ephemeral_storage", headroom.ephemeral_storage,
      portion(Resource::EphemeralStorage), kOffAtZero);
  row("reserve.update_headroom.largest_replica", headroom.largest_replica, kFlag, kOffAtZero,
      kOneHome);
  row("reserve.per_idle_storage.per", storage.per_bytes, size_from(1'000'000'000, "1G, as in 1Ti"));
  row("reserve.per_idle_storage", storage.each, PerResource{kCpuAndMemory, reserved});
  row("reserve.per_idle_ip", settings.reserve.per_idle_ip, PerResource{kCpuAndMemory, reserved},
      kOneHome);

  // Every order is judged against each ratio and contract, and a fetch may try each feed.
  row("ratios", settings.ratios, AtMost{100, "ratios", List{Table{}}}, kOffAtZero, kOneHome);

  policy::Limits& limits = settings.limits;
  row("limits.max_leased", limits.max_leased, PerResource{kAllResources, portion});
  row("limits.max_leased.applies_to", limits.max_leased_applies_to, kOrderKind, kOffAtZero);
  row("limits.per_owner", limits.per_owner, PerResource{kAllResources, portion}, kOneHome);
  row("limits.per_replica.min", limits.replica_min, PerResource{kAllButPods, amount});
  row("limits.per_replica.max", limits.replica_max, PerResource{kAllButPods, amount});

  policy::Owners& owners = settings.owners;
  policy::Pricing& pricing = settings.pricing;
  row("owners.allow", owners.allow, List{kOwner}, kOffAtZero);
  row("owners.deny", owners.deny, List{kOwner}, kOffAtZero);
  row("owners.allow_url", config.owner_lists.allow_url, Url{}, kWrittenLast);
  row("owners.deny_url", config.owner_lists.deny_url, Url{}, kWrittenLast);
  freshness_rows("owners", config.owner_lists.freshness, row);
  row("owners.discounts", owners.discounts, ByName{parse_owner, kDiscount}, kOneHome);
  row("owners.contracts", owners.contracts,
      AtMost{1000, "contracts", ByName{parse_owner, Agreement{pricing}}}, kReadLast, kOneHome);

  rate_rows("pricing.usd_per_month", pricing, pricing.storage, pricing.gpu, row);
  row("pricing.minimum_usd_per_month", pricing.minimum_usd_per_month, kUsd, kOffAtZero, kOneHome);
  row("pricing.scarcity", pricing.scarcity, kScarcity, kOneHome);
  row("pricing.blocks_per_month", pricing.blocks_per_month, count(1, 1'000'000'000), kOneHome);
  row("pricing.akt.usd", pricing.akt_usd, parsed(parse_akt_usd, &Decimal::str));
  row("pricing.akt.feeds", config.akt.feeds, AtMost{10, "", List{Table{}}}, kOffAtZero);
  freshness_rows("pricing.akt", config.akt.freshness, row);
  row(kNoKey, pricing.agreed_storage, NotRead{});
  row(kNoKey, pricing.agreed_gpu, NotRead{});
}

constexpr void rows(Chain& chain, auto row) {
  row("rpc_url", chain.rpc_url, parsed(parse_rpc_url, redacted_rpc_url));
  row("provider", chain.provider, parsed(parse_account, std::identity{}));
  row("network", chain.network, Scalar{read_text, std::identity{}}, kOffAtZero);
}

constexpr void rows(Webhook& webhook, auto row) {
  row("listen", webhook.listen, kListenAddress, kRequired, kRestart);
  row("cert_file", webhook.cert_file, FilePath{});
  row("key_file", webhook.key_file, FilePath{});
  row("secret_file", webhook.secret_file, FilePath{});
  row("secret_file", webhook.secret, Secret{.file = webhook.secret_file, .in_url = true});
}

constexpr void rows(Public& open, auto row) {
  row("listen", open.listen, kListenAddress, kRequired, kRestart);
  row("rate_limit.per_second", open.rate_limit.per_second, count(1, 1'000'000));
  row("rate_limit.burst", open.rate_limit.burst, count(1, 1'000'000));
  row("rate_limit.total_per_second", open.rate_limit.total_per_second, count(1, 1'000'000));
  row("cors_origins", open.cors_origins, List{parsed(parse_web_origin, std::identity{})});
  row("trust_forwarded_for", open.trust_forwarded_for, kFlag);
}

constexpr void rows(Journal& journal, auto row) {
  row("path", journal.path, FilePath{}, kRestart);
  row("retention", journal.retention, time_between(1s, days(36'500)));
  row("max_size", journal.max_size_bytes, size_from(1'000'000, "1M"));
}

constexpr void rows(Failover& failover, auto row) {
  row("lease", failover.lease, InNamespace{"a Lease, such as akash-services/bidgate"}, kRestart);
  row("takeover_after", failover.takeover_after, time_between(1s, 1h), kRestart);
}

constexpr void rows(policy::Ratio& ratio, auto row) {
  row("resource", ratio.resource, measure(), kRequired);
  row("per", ratio.per, measure(&ratio.resource), kRequired);
  row("min", ratio.min, bound_on(ratio.resource));
  row("max", ratio.max, bound_on(ratio.resource));
  row("applies_to", ratio.applies_to, kOrderKind);
}

constexpr void rows(policy::Contract& contract, auto row) {
  auto& [keep_gpus, pricing] = contract;  // These rows overlap, so this counts the members.
  row(kNoKey, pricing, NotRead{});        // It starts as the usual.
  row("keep_gpus", keep_gpus, ByName{parse_gpu_model, count(0, 1'000'000), expect_models});
  rate_rows("usd_per_month", pricing, pricing.agreed_storage, pricing.agreed_gpu, row);
}

constexpr void rows(Feed& feed, auto row) {
  row("url", feed.url, parsed(parse_url, redacted_url), kRequired);
  row("pointer", feed.pointer, Scalar{read_json_pointer, std::identity{}}, kRequired);
}

}  // namespace bidgate::config
