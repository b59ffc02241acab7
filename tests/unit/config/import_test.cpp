#include "bidgate/config/import.h"

#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/base64.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

struct Import {
  explicit Import(const std::string& values) {
    const Imported imported = import_helm_values(values);
    config = parse_config(imported.yaml, "/");
    pricing = config.settings->pricing;
    for (const std::string& warning : imported.warnings) warnings += warning + "\n";
    for (const std::string& note : imported.differences) notes += note + "\n";
    for (const auto& [card, rate] : pricing.gpu) gpus += card + "=" + rate.str() + " ";
  }

  Config config;
  policy::Pricing pricing;
  std::string warnings;
  std::string notes;
  std::string gpus;
};

TEST_CASE("each Helm value has its place") {
  const Import import(R"(USER-SUPPLIED VALUES:
price_target_cpu: 1
price_target_memory: "2"
price_target_hd_ephemeral: 3.0
price_target_hd_pers_hdd: 4 # beta1
price_target_hd_pers_ssd: 5
price_target_hd_pers_nvme: 6
price_target_endpoint: 7
price_target_ip: 8
whitelist_url: https://lists.invalid/allow?token=t
overcommit_pct_cpu: 150
overcommit_pct_mem: "200"
overcommit_pct_storage:
ipoperator: true
)");
  const policy::Pricing& p = import.pricing;
  std::string rates;
  for (const Decimal rate : {p.cpu, p.memory, p.ephemeral_storage, p.storage.at("beta1"),
                             p.storage.at("beta2"), p.storage.at("beta3"), p.endpoint, p.ip}) {
    rates += rate.str();
  }
  CHECK(rates == "12345678");
  CHECK(import.config.owner_lists.allow_url == "https://lists.invalid/allow?token=t");
  CHECK(import.config.settings->overcommit == Overcommit{2, 3, 1});
  CHECK_THAT(import.config.provider.ip_operator_url, ContainsSubstring("/usage"));
  CHECK_THAT(import.warnings, ContainsSubstring("150 acts as 100"));
}

TEST_CASE("a value counts as it does for Helm") {
  const std::vector<std::array<std::string, 3>> rows{
      {"price_target_cpu: 0", "1.6", "a bare 0 is not set"},
      {"price_target_cpu: None", "1.6", "None is no price"},
      {"price_target_cpu: '0'", "0", "bidpricescript: is not in these values"},
      {"price_target_cpu: ''", "1.6", "bidpricescript: is not in these values"},
      {"price_target_cpu: 2\nprice_target_cpu: 3", "3",
       "line 1: price_target_cpu: is set again on line 2"},
      {"from: a\nprice_taget_cpu: 2", "1.6", "Did you mean price_target_cpu?"},
      {"attributes:\n- key: a\n  price_target_cpu: 2", "1.6",
       "line 3: price_target_cpu: is indented"},
  };
  for (const auto& [values, cpu, warning] : rows) {
    CAPTURE(values);
    const Import import(values);
    CHECK(import.pricing.cpu.str() == cpu);
    CHECK_THAT(import.warnings, ContainsSubstring(warning));
  }
}

TEST_CASE("a key that the chart reads is not taken for a slip") {
  CHECK_THAT(Import("from: a\nbid_price_cpu: 2").warnings, !ContainsSubstring("bid_price_cpu"));
}

TEST_CASE("GPU mappings price each card as the stock script does") {
  const std::vector<std::array<std::string, 3>> rows{
      {"a100=950,a100.80Gi=1000,*=1200,", "*=1200 a100=950 a100.80Gi=1000 ", ""},
      {"t4=79.5,t4=80", "t4=80 ", "listed twice"},
      {"h100=1350, t4=80", "h100=1350 ", "\" t4\" can never match, since orders spell it \"t4\""},
      {"t4=80, h100=1350", "h100=1350 t4=80 ", "\" h100\" can never match"},
      {"a100=950,a100.80GB=1000", "*=1000 a100=950 ", "`a100.80Gi: 1000`"},
      {"a100=950,a100.sxm4=900", "a100=950 ", "write sxm alone"},
      {"a100=950,4090=200", "4090=200 a100=950 ", "Models look like rtx4090"},
      {"a100=950,*=300", "*=300 a100=950 ", "sells for 950, not 300"},
      {"t4=50,,a100=600", "t4=50 ", "stops at an entry with no name"},
      {"a100=950,h100", "a100=950 ", "it names no price"},
      {"a100=950,t4=80,t4=", "a100=950 ", "not listed sells for 950"},
      {"*=None", "", "not listed sells for 100"},
  };
  for (const auto& [mappings, gpus, warning] : rows) {
    CAPTURE(mappings);
    const Import import("price_target_gpu_mappings: '" + mappings + "'");
    CHECK(import.gpus == gpus);
    if (warning.empty()) {
      CHECK_THAT(import.warnings, !ContainsSubstring("gpu_mappings"));
    } else {
      CHECK_THAT(import.warnings, ContainsSubstring(warning));
    }
  }
}

TEST_CASE("a customised script is pointed out, and its plain rates are carried over") {
  const Import import("price_target_cpu: 9\nprice_target_ip: 9\nbidpricescript: " +
                      text::base64_encode("#!/bin/bash\n"
                                          "TARGET_CPU=\"2.5\" # USD\n"
                                          "TARGET_MEMORY=\"${PRICE_TARGET_MEMORY:-1.1}\"\n"
                                          "TARGET_IP=\"${PRICE_TARGET_IP:-7}\"\n"
                                          "if cheap; then\n  TARGET_ENDPOINT=3\nfi\n"
                                          "API_KEY=SECRET\n"));
  CHECK(import.pricing.cpu.str() == "2.5");
  CHECK(import.pricing.memory.str() == "1.1");
  CHECK(import.pricing.ip.str() == "9");
  CHECK(import.pricing.endpoint.str() == "0.05");
  CHECK_THAT(import.warnings,
             ContainsSubstring("is a customised script") && !ContainsSubstring("SECRET"));
}

TEST_CASE("values that cannot be imported") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"", "not the Helm values"},
      {"version: '2.0'\nservices: {web: {image: nginx}}", "not the Helm values"},
      {"provider:\n  price_target_cpu: 2", "line 2: price_target_cpu is indented"},
      {"from: a\nprice_target_cpu: 1,60", "line 2: price_target_cpu: \"1,60\" has a comma"},
      {"price_target_gpu_mappings: a100=lots", "the price of \"a100\""},
      {"price_target_gpu_mappings: {a100: 950}", "must be one line"},
      {"whitelist_url: file:///etc/allow", "starts with http"},
      {"whitelist_url: lists.invalid\n  SECRET", "line 1: whitelist_url"},
      // A line of the wallet that has slipped under another key.
      {"price_target_cpu: 2\n  SECRET", "line 1: price_target_cpu"},
      {"overcommit_pct_cpu:\n  SECRET", "line 1: overcommit_pct_cpu"},
      {"price_target_gpu_mappings: a100=950\n  SECRET", "line 1: price_target_gpu_mappings"},
      {"price_target_gpu_mappings: >\n  a100=950,\n  keysecret: SECRET", "a line of the wallet"},
      {"price_target_gpu_mappings: \"a100=950,\nkey: SECRET=\"", "a line of the wallet"},
  };
  for (const auto& [values, error] : rows) {
    CAPTURE(values);
    CHECK_THROWS_WITH(import_helm_values(values),
                      ContainsSubstring(error) && !ContainsSubstring("SECRET"));
  }
}

TEST_CASE("an allow list's URL is taken as curl takes it") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"lists.invalid/allow", "http://lists.invalid/allow"},
      {"lists.invalid:81/a?from=https://b", "http://lists.invalid:81/a?from=https://b"},
      {"me:word@lists.invalid", "http://me:word@lists.invalid"},
      {"HTTPS://lists.invalid/A", "https://lists.invalid/A"},
      {"https:/lists.invalid/a ", "https://lists.invalid/a"}};
  for (const auto& [written, url] : rows) {
    CHECK(Import("whitelist_url: '" + written + "'").config.owner_lists.allow_url == url);
  }
}

TEST_CASE("the chain is followed at the provider's own node") {
  const Import own("from: akash1bbb\nnode: tcp://me:SECRET@node.invalid:26657\nchainid: sandbox-2");
  CHECK(own.config.chain == Chain{"http://me:SECRET@node.invalid:26657", "akash1bbb", "sandbox-2"});
  CHECK_THAT(own.warnings, !ContainsSubstring("node") && !ContainsSubstring("SECRET"));

  CHECK_THAT(Import("from: akash1bbb\nchainid:").warnings, !ContainsSubstring("chainid"));

  const Import usual("from: AKASH1BBB\nchainid:\n  c2VjcmV0");
  CHECK(usual.config.chain == Chain{"https://akash-rpc.polkachu.com:443", "akash1bbb", ""});
  CHECK_THAT(usual.warnings, ContainsSubstring("node: is not set, so the provider uses"));
}

TEST_CASE("the provider's address is spelt as in the chain's events, however it was typed") {
  const std::string typed = GENERATE("AKASH1BBB", "Akash1bbb", "akash1BBB", "' akash1bbb '");
  CHECK(Import("from: " + typed).config.chain.value().provider == "akash1bbb");
  CHECK(parse_config("chain: {rpc_url: 'tcp://a.invalid', provider: " + typed + "}", "/").chain ==
        Chain{"http://a.invalid", "akash1bbb"});
}

TEST_CASE("a chain's value that is dropped, or is wrong in bidgate's pod, is named") {
  const auto [values, warning] = GENERATE(table<std::string, std::string>({
      {"chainid: $CHAIN_ID", "line 2: chainid: is not a network's name"},
      {"chainid: akashnet-2\n  SECRET", "chain.network is left out"},
      {"node: http://localhost:26657", "line 2: node: is the provider's own pod"},
      {"node: tcp://me:SECRET@127.0.0.1:26657", "own pod"},
      {"node: tcp://0.0.0.0:26657", "own pod"},
      {"node: http://[::1]:26657", "own pod"},
  }));
  const Import import("from: akash1bbb\n" + values);
  CHECK(import.config.chain.value().network.empty());
  CHECK_THAT(import.warnings, ContainsSubstring(warning) && !ContainsSubstring("SECRET"));
}

TEST_CASE("values that do not give the chain's settings are told what to add") {
  const auto [values, advice] = GENERATE(table<std::string, std::string>({
      {"from: wallet\nnode: http://a:SECRET@n.invalid",
       "rpc_url: http://REDACTED@n.invalid, provider: ADDRESS"},
      {"from: akash1-key", "line 1: from: is not the provider's address"},
      {"from: akash1bbb\n  SECRET", "line 1: from: is not the provider's address"},
      {"from: [akash1bbb]", "line 1: from: is not the provider's address"},
      {"domain: example.com", "from: is not the provider's address"},
      {"from: default", "It does not start with akash1"},
      {"from: akash1bbb\nnode:", "node: is not the URL"},
      {"from: akash1bbb\nnode: akash-node-1:26657", "It has no scheme"},
      {"from: default\nnode: akash-node-1:26657", "from: is not the provider's address"},
      {"from: akash1bbb\nnode: http://n.invalid\n  SECRET", "rpc_url: URL, provider: akash1bbb"},
  }));
  const Import import(values);
  CHECK_FALSE(import.config.chain);
  CHECK_THAT(import.warnings, ContainsSubstring(advice) && !ContainsSubstring("SECRET"));
}

TEST_CASE("uakt is priced from the script's feeds, unless the script fixes its price") {
  const Config usual = Import("domain: example.com").config;
  REQUIRE(usual.akt.feeds.size() == 2);
  CHECK(usual.akt.feeds[0].pointer == "/Price");
  CHECK_THAT(usual.akt.feeds[1].url, ContainsSubstring("ids=akash-network&vs_currencies=usd"));

  const Import fixed("bidpricescript: " +
                     text::base64_encode("usd_per_akt=2.5\nblocks_a_month=438000\n"));
  CHECK(fixed.config.akt.feeds.empty());
  CHECK(fixed.pricing.akt_usd == Decimal::parse("2.5"));
  CHECK(fixed.pricing.blocks_per_month == 438'000);
  CHECK_THAT(fixed.notes, !ContainsSubstring("feeds") && !ContainsSubstring("stock script"));
}

TEST_CASE("an old script's one rate for disk, or for GPUs, is that of every kind") {
  const auto import = [](const std::string& rates) {
    return Import("price_target_gpu_mappings: t4=1\nbidpricescript: " +
                  text::base64_encode(rates + "\necho $TARGET_HD $TARGET_GPU_UNIT"));
  };
  const Import old = import("TARGET_HD=\"0.25\" TARGET_GPU_UNIT=300");
  CHECK(old.pricing.ephemeral_storage.str() == "0.25");
  CHECK(old.pricing.storage.at("beta3").str() == "0.25");
  CHECK(old.gpus == "*=300 ");
  CHECK_THAT(import("TARGET_GPU_UNIT=60").warnings, ContainsSubstring("60 is not carried over"));
}

}  // namespace
}  // namespace bidgate::config
