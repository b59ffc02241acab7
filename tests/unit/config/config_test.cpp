#include "bidgate/config/config.h"

#include "bidgate/config/import.h"
#include "bidgate/config/url.h"
#include "bidgate/text/file.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

using namespace std::chrono_literals;
using policy::Portion;

Config every_key() {
  return parse_config(text::read_file("tests/data/every_key.yaml"), "/etc/bidgate");
}

void check_daemon_keys(const Config& config) {
  CHECK(config.log_level == LogLevel::Debug);
  CHECK(config.server == Server{{"::", 9000}, "/etc/bidgate/token"});
  CHECK(config.cluster == Cluster{"/etc/kubeconfig", "", 90s});
  CHECK(config.provider == Provider{"https://provider.invalid:8443/status",
                                    "http://operator.invalid:8080/usage", 2s,
                                    ObjectName{"akash-services", "bidgate-0"}});
  CHECK(config.chain == Chain{"http://node.invalid:26657/rpc", "akash1bbb", "akashnet-2"});
  CHECK(config.holds.ttl == 90min);
  CHECK(config.webhook == Webhook{{"0.0.0.0", 9001},
                                  "/etc/bidgate/tls.crt",
                                  "/etc/bidgate/tls.key",
                                  "/etc/bidgate/secret"});
  CHECK(config.public_listener ==
        Public{{"127.0.0.1", 9002}, {2, 3, 4}, {"https://console.invalid"}, true});
  CHECK(config.journal == Journal{"/etc/bidgate/journal.db", 14 * 24h, 500'000'000});
  CHECK(config.owner_lists == OwnerLists{"https://lists.invalid/allow?ref=main",
                                         "https://lists.invalid/deny",
                                         {1min, 2h}});
  CHECK(config.akt ==
        AktFeeds{{{"https://feed.invalid/price?ids=akash-network", "/akash-network/usd"}},
                 {2min, 4min}});
}

void check_rules(const policy::Settings& settings) {
  CHECK(settings.mode == policy::Mode::Observe);
  CHECK(settings.overcommit == Overcommit{2, 1, 3});
  const policy::Reserves& reserve = settings.reserve;
  CHECK(reserve.per_idle_gpu.each == Resources{8000, 32 * kGibibyte, 10 * kGibibyte});
  CHECK(reserve.per_idle_gpu.models.at("h100") == Resources{16000, 32 * kGibibyte, 10 * kGibibyte});
  CHECK(reserve.per_idle_gpu.models.at("t4") == Resources{8000});
  CHECK(reserve.per_idle_gpu.adaptive);
  CHECK(reserve.per_idle_gpu.max_stranded_per_gpu.str() == "1.5");
  CHECK(reserve.update_headroom.cpu == Portion{2000});
  CHECK(reserve.update_headroom.memory == Portion{50'000, true});
  CHECK(reserve.update_headroom.ephemeral_storage == Portion{kGibibyte});
  CHECK(reserve.update_headroom.largest_replica);
  CHECK(reserve.per_idle_storage.per_bytes == 2048 * kGibibyte);
  CHECK(reserve.per_idle_storage.each == Resources{1000, 2 * kGibibyte});
  CHECK(reserve.per_idle_ip == Resources{500, kGibibyte});

  REQUIRE(settings.ratios.size() == 2);
  CHECK(settings.ratios[0].per == policy::Measure::EphemeralStorage);
  CHECK(settings.ratios[0].min == 1000);
  CHECK(settings.ratios[1].max == 16 * kGibibyte);
  CHECK(settings.ratios[1].applies_to == policy::AppliesTo::CpuOnly);
  CHECK(settings.limits.max_leased.at(Resource::Cpu) == Portion{900'000, true});
  CHECK(settings.limits.max_leased_applies_to == policy::AppliesTo::CpuOnly);
  CHECK(settings.limits.per_owner.at(Resource::Gpu) == Portion{8});
  CHECK(settings.limits.replica_min.at(Resource::Cpu) == 100);
  CHECK(settings.limits.replica_max.at(Resource::Memory) == 512 * kGibibyte);
  CHECK(settings.owners.allow == policy::Addresses{"akash1alice", "akash1bob"});
  CHECK(settings.owners.deny == policy::Addresses{"akash1mallory"});
  CHECK(settings.owners.discounts.at("akash1alice").str() == "0.125");
  const auto& [keep_gpus, agreed] = settings.owners.contracts.at("akash1alice");
  CHECK(keep_gpus.at("h100") == 8);
  CHECK((agreed.cpu == Decimal(1) && agreed.memory == settings.pricing.memory));
  CHECK(agreed.agreed_storage == policy::Rates{{"beta3", Decimal::parse("0.02")}});
  CHECK(agreed.agreed_gpu == policy::Rates{{"h100", Decimal(1100)}});
}

void check_prices(const policy::Pricing& pricing) {
  CHECK(pricing.cpu.str() == "2.1");
  CHECK(pricing.memory.str() == "0.9");
  CHECK(pricing.ephemeral_storage.str() == "0.000001");
  CHECK(pricing.storage.at("beta1").str() == "0.01");
  CHECK(pricing.storage.at("beta3").str() == "0.05");
  CHECK(pricing.endpoint.is_zero());
  CHECK(pricing.ip == Decimal(6));
  CHECK(pricing.gpu == policy::Rates{{"a100", Decimal(950)},
                                     {"a100.80Gi.sxm", Decimal(1000)},
                                     {"*", Decimal(1200)}});
  CHECK(pricing.minimum_usd_per_month == Decimal(1));
  const auto& curve = pricing.scarcity.at(Resource::Cpu);
  REQUIRE(curve.size() == 3);
  CHECK(curve.front().leased_millionths == 700'000);
  CHECK(curve.back().multiplier == Decimal(5));
  CHECK(pricing.blocks_per_month == 430'000);
}

TEST_CASE("every key is read, and survives being written") {
  const Config config = every_key();
  const Config again = parse_config(config_yaml(config), "/elsewhere");
  check_daemon_keys(config);
  check_daemon_keys(again);
  for (const policy::Settings& settings :
       {*config.settings, *again.settings, parse_settings(settings_yaml(*config.settings))}) {
    check_rules(settings);
    check_prices(settings.pricing);
  }
}

TEST_CASE("what the journal stores has no path or URL") {
  const std::string yaml = decision_yaml(every_key());
  CHECK_THAT(yaml, !ContainsSubstring("/"));
  CHECK(parse_config(yaml, "/").holds.ttl == 90min);
  CHECK(parse_config(yaml, "/").cluster.max_staleness == 90s);
}

TEST_CASE("keys are written in a fixed order, and a contract has only its own rates") {
  const Config config = parse_config(R"(
owners:
  deny_url: http://a.invalid
  contracts: {akash1a: {usd_per_month: {gpu: {t4: 9}, ip: 2, cpu: 3}}}
pricing: {usd_per_month: {cpu: 3}}
provider: {refresh_pod: a/b}
)",
                                     "/");
  CHECK_THAT(config_yaml(config), ContainsSubstring("  refresh_pod: a/b\n  overcommit_pct:\n"));
  CHECK_THAT(config_yaml(config), ContainsSubstring(R"(
owners:
  contracts:
    akash1a:
      usd_per_month:
        ip: 2
        gpu:
          t4: 9
  deny_url: http://a.invalid
  refresh: 10m
)"));
  CHECK(decision_yaml(config) ==
        settings_yaml(*config.settings) + "cluster:\n  max_staleness: 1m\nholds:\n  ttl: 10m\n");
}

TEST_CASE("a key that is left out is off") {
  const std::string yaml = GENERATE(as<std::string>(), "{}", "owners:\nwebhook: {}\nreserve:\n",
                                    "owners: {allow: [], allow_url: '', discounts: {}}");
  const std::string effective = config_yaml(parse_config(yaml, "/"));
  for (const char* absent : {"http", "reserve", "limits", "owners", "webhook", "journal"}) {
    CHECK_THAT(effective, !ContainsSubstring(absent));
  }
}

TEST_CASE("an empty file is not taken for the defaults") {
  CHECK_THROWS_WITH(parse_config("# Nothing\n", "/"), ContainsSubstring("the file is empty"));
}

TEST_CASE("the shipped config and an import of no prices have the same rules") {
  const std::string shipped = settings_yaml(*load_config("config/bidgate.yaml").settings);
  CHECK(shipped == settings_yaml(parse_settings(import_helm_values("domain: example.com").yaml)));
  CHECK(shipped == settings_yaml(parse_settings("reserve: {per_idle_gpu: {adaptive: true}}")));
}

TEST_CASE("a mistake is refused with its line, its key and the likely intent") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"reserve:\n  per_idle_gpu:\n    memroy: 1Gi",
       R"(line 3: reserve.per_idle_gpu.memroy: unknown key; did you mean "memory"?)"},
      {"cluster: {maxStaleness: 1m}", R"(did you mean "max_staleness"?)"},
      {"server: {token: abc}", R"(did you mean "token_file"?)"},
      {"reserve:\nper_idle_gpu: {cpu: 8}",
       "line 2: per_idle_gpu: unknown key here; it belongs under reserve"},
      {"limits: {update_headroom: {cpu: 1}}", "belongs under reserve"},
      {"holds: {zzz: 1}", "holds.zzz: unknown key; expected one of ttl"},
      {"public: {listen: ':1', cors_origins: }", "cors_origins: has no value"},
      {"server:\n  mode: observe", "belongs at the top level"},
      {"pricing: {gpu: {a100: 1}}", "belongs under pricing.usd_per_month"},
      {"price_target_cpu: 2", "bidgate config import"},
      {"mode: enforce\nmode: paused", "line 2: duplicate key"},
      {"mode: observer", R"(did you mean "observe"?)"},
      {"- mode", "the document must be a map"},
      {"owners: {contracts: {akash1a: {keep_gpus: 8}}}", "must list models, as in {h100: 8}"},
      {"owners: {contracts: {akash1a: {keep_gpus: {h100: -1}}}}", "keep_gpus.h100"},
      {"owners: {contracts: {akash1a: {keep_gpus: {h100: 1, H100: 2}}}}", "duplicate key"},
      {"owners: {contracts: {akash1a: {keep_gpu: {h100: 1}}}}", R"(did you mean "keep_gpus")"},
      {"owners: {contracts: {akash1a: }}", "needs keep_gpus, usd_per_month or both"},
      {"reserve: {per_idle_gpu: {memory: 32}}", "memory: \"32\" is ambiguous"},
      {"reserve: {update_headroom: {memory: 32m}}", "did you mean 32Mi?"},
      {"reserve: {per_idle_gpu: {cpu: 1e9}}", "too large"},
      {"reserve: {per_idle_gpu: {models: {a100.80Gi: {cpu: 1}}}}", "not a GPU model"},
      {"reserve: {per_idle_storage: {per: 0}}", "at least 1G"},
      {"holds: {ttl: 600}", "needs a unit"},
      {"holds: {ttl: 0s}", "must be between"},
      {"server: {listen: '0.0.0.0:8480'}", "server.token_file is required"},
      {"server: {listen: 8480}", "write 127.0.0.1:8480"},
      {"server: {listen: '127.0.0.1:70000'}", "not a port"},
      {"webhook: {listen: ':1', cert_file: a, key_file: b}", "webhook.secret_file is required"},
      {"webhook: {listen: '127.0.0.1:1', cert_file: a}", "webhook.key_file: is missing"},
      {"public: {listen: ':8480'}", "a port of its own"},
      {"public: {listen: ':1', cors_origins: ['https://a.invalid/x']}", "a scheme and a host"},
      {"provider: {status_url: 'provider:8443'}", "starts with http"},
      {"provider: {status_url: 'https://a:b@c.invalid/'}", "no credentials"},
      {"provider: {refresh_pod: ../secrets}", "a namespace and a pod"},
      {"chain: {provider: akash1a}", "chain.rpc_url: is missing"},
      {"chain: {rpc_url: 'http://a.invalid'}", "chain.provider: is missing"},
      {"chain: {rpc_url: 'a.invalid:26657', provider: akash1a}",
       "has no scheme, and must be a URL that starts with http://, https:// or tcp://"},
      {"chain: {rpc_url: 'http://$NODE:26657', provider: akash1a}", "a shell variable"},
      {"chain: {rpc_url: 'http://a.invalid', provider: default}", "does not start with akash1"},
      {"chain: {rpc_url: 'http://a.invalid', provider: cosmos1a}", "does not start with akash1"},
      {"chain: {rpc_url: 'http://a.invalid', provider: akashvaloper1a}", "is a validator's"},
      {"chain: {rpc_url: 'http://a.invalid', provider: akash1}", "not one address"},
      {"chain: {rpc_url: 'http://a.invalid', provider: akash1-key}", "not one address"},
      {"chain: {rpc_url: 'http://a.invalid', provider: 'a b'}", "not one address"},
      {"journal: {retention: 1d}", "journal.path: is missing"},
      {"ratios: [{resource: cpu, per: cpu, min: 1Gi}]", "ratios[0].per: must differ"},
      {"ratios: [{resource: cpu, per: gpu}]", "needs a min"},
      {"ratios: [{resource: cpu, per: gpu, min: 2, max: 1}]", "above the max"},
      {"ratios: [{resource: storage, per: gpu, min: 1Gi}]", "ambiguous"},
      {"limits: {per_owner: {gpus: 8}}", R"(did you mean "gpu"?)"},
      {"limits: {max_leased: {cpu: 9, applies_to: cpus}}", "cpu_only"},
      {"limits: {per_owner: {applies_to: gpu}}", "unknown key"},
      {"limits: {max_leased: {cpu: 120%}}", "the most is 100%"},
      {"limits: {per_replica: {min: {cpu: 2}, max: {cpu: 1}}}", "above the max"},
      {"owners: {deny: ['akash1a, akash1b']}", "not one address"},
      {"owners: {discounts: {akash1a: 0.1}}", "not a percentage"},
      {"owners: {refresh: 1h, max_age: 1h}", "longer than refresh"},
      {"pricing:\n  usd_per_month:\n    cpu:\n    ip: 5",
       "line 3: pricing.usd_per_month.cpu: has no value"},
      {"pricing:\n  usd_per_month:\n    cpu: 1,60", "has a comma"},
      {"pricing: {usd_per_month: {cpu: -1}}", "negative"},
      {"pricing: {usd_per_month: {gpu: 100}}", "as in {a100: 950"},
      {"pricing: {usd_per_month: {gpu: {h100: 1,350}}}", "has a comma"},
      {"pricing: {usd_per_month: {gpu: {a100: 1, A100: 2}}}", "also means a100"},
      {"pricing: {usd_per_month: {gpu: {a100.sxm4: 1}}}", "write sxm alone"},
      {"pricing: {usd_per_month: {gpu: {nvidia.a100: 1}}}", "is a vendor"},
      {"pricing: {usd_per_month: {storage: {nvme: 1}}}", "write beta3"},
      {"pricing: {scarcity: {cpu: {70: 1}}}", "not a percentage"},
      {"pricing: {scarcity: {cpu: {70%: 0}}}", "above 0"},
      {"pricing: {blocks_per_month: 0}", "at least 1"},
      {"pricing: {akt: {usd: 0}}", "above 0"},
      {"pricing: {akt: {feeds: [{url: 'http://a.invalid', pointer: Price}]}}", "JSON pointer"},
      {"pricing: {akt: {usd: 1, feeds: [{url: 'http://a.invalid', pointer: /p}]}}", "fixed rate"},
  };
  for (const auto& [yaml, error] : rows) {
    CAPTURE(yaml);
    CHECK_THROWS_WITH(parse_config(yaml, "/"),
                      ContainsSubstring(error) && ContainsSubstring("line "));
  }
}

TEST_CASE("credentials in a URL are not printed") {
  CHECK(redacted_url("https://me:pw@a.invalid/x@y?ids=akt&x_api_key=k&token=t") ==
        "https://REDACTED@a.invalid/x@y?ids=akt&x_api_key=REDACTED&token=REDACTED");
  CHECK(redacted_rpc_url(
            "https://me:pw@a-long-name.of.a.host.invalid/akash/0123456789abcdef/?key=k") ==
        "https://REDACTED@a-long-name.of.a.host.invalid/akash/REDACTED/?key=REDACTED");
  CHECK(redacted_rpc_url("http://a.invalid/0123456789abcdef") == "http://a.invalid/REDACTED");
  CHECK(split_login("https://me:p%40w@a.invalid/x").login == "me:p@w");
  CHECK(split_login("https://me:p%40w@a.invalid/x").url == "https://a.invalid/x");
}

TEST_CASE("a list that is too long is refused before any entry is read") {
  const auto parse_bad_entries = [](std::string yaml, int count, bool named) {
    for (int at = 0; at < count; ++at) yaml += "a" + std::to_string(at) + (named ? ": b, " : ", ");
    parse_config(yaml + (named ? "}" : "]"), "/");
  };
  CHECK_THROWS_WITH(parse_bad_entries("owners:\n contracts: {", 1001, true),
                    "line 2: owners.contracts: has more than 1000 contracts");
  CHECK_THROWS_WITH(parse_bad_entries("owners:\n contracts: {", 1000, true),
                    ContainsSubstring("owners.contracts.a0: must be a map"));
  CHECK_THROWS_WITH(parse_bad_entries("ratios: [", 101, false),
                    "line 1: ratios: has more than 100 ratios");
  CHECK_THROWS_WITH(parse_bad_entries("pricing:\n akt:\n  feeds: [", 11, false),
                    "line 3: pricing.akt.feeds: has more than 10");
}

}  // namespace
}  // namespace bidgate::config
