// Helm values, owner lists and price feeds.

#include "bidgate/config/config.h"
#include "bidgate/config/fetched.h"
#include "bidgate/config/import.h"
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
    for (const auto& [card, rate] : pricing.gpu) gpus += card + "=" + rate.str() + " ";
  }

  Config config;
  policy::Pricing pricing;
  std::string warnings;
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
      {"a100=950,h100", "a100=950 ", "it has no =PRICE"},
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
                                          "  TARGET_ENDPOINT=3\n"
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
      {"whitelist_url: lists.invalid/allow", "starts with http"},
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

TEST_CASE("a list of addresses") {
  CHECK(parse_address_list("\xEF\xBB\xBF# Ours\r\nakash1a # not akash1x\r\n\r\n- akash1b, Bob\n"
                           "\"AKASH1C\",\"akash1d\"") ==
        policy::Addresses{"akash1a", "akash1b", "akash1c", "akash1d"});
  CHECK(parse_address_list("# Nobody\n").empty());
  for (const char* page : {"<html>akash1a</html>", "404: Not Found", R"({"error": "akash1a"})",
                           "\n <!DOCTYPE html>\nakash1a", "akash1", "\xFF\xFE", "[]"}) {
    CHECK_THROWS_WITH(parse_address_list(page), ContainsSubstring("no list of addresses"));
  }
}

TEST_CASE("a list in any layout that the stock script's grep takes") {
  for (const char* list :
       {"Tenants\nakash1a\nakash1b\nLast changed in May", "name,address\nAl,akash1a\nBo,akash1b",
        "Al: akash1a\rBo: akash1b", "# Ours\rakash1a\rakash1b", "[\n \"akash1a\",\n \"akash1b\"\n]",
        "| Al | akash1a |\n|---|---|\n| Bo | `akash1b` |", "1. akash1a\n2. akash1b",
        "\u00a0akash1a\u00a0\n\u200bakash1b"}) {
    CAPTURE(list);
    CHECK(parse_address_list(list) == policy::Addresses{"akash1a", "akash1b"});
  }
}

TEST_CASE("a price feed") {
  CHECK(parse_feed(R"({"Price": 1.2345678901234567})", "/Price").str() == "1.2345678901234567");
  CHECK(parse_feed(R"([{"a/b~": {"usd": "2.5"}}])", "/0/a~1b~0/usd").str() == "2.5");
  CHECK(parse_feed("3e-1", "").str() == "0.3");
  for (const char* answer : {"{}", "[]", "<html>", R"({"p": null})", R"({"p": 0})", R"({"p": -1})",
                             R"({"p": 1000001})", R"({"p": "NaN"})", R"({"p": true})"}) {
    CHECK_THROWS_AS(parse_feed(answer, "/p"), InputError);
  }
}

}  // namespace
}  // namespace bidgate::config
