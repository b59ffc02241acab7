#include "bidgate/akash/chain_order.h"

#include "support/catch.h"

namespace bidgate::akash {
namespace {

using Lines = std::vector<std::string>;

ProviderListing our_listing() {
  return {.attributes = {{"region", "eu"},
                         {"tier", "community"},
                         {"zone/a/rack", "1"},
                         {"capabilities/storage/1/class", "beta2"},
                         {"capabilities/storage/1/persistent", "true"},
                         {"capabilities/storage/2/class", "ram"},
                         {"capabilities/storage/2/persistent", "false"},
                         {"capabilities/gpu/vendor/nvidia/model/t4", "true"}},
          .audits = {{"akash1full", {{"region", "eu"}, {"tier", "community"}}},
                     {"akash1part", {{"region", "eu"}}}}};
}

Lines subjects_for(const Group& group) {
  Lines lines;
  for (const Cause& cause : refusals_before_hook(group, our_listing()))
    lines.push_back(cause.code + ": " + cause.subject);
  return lines;
}

std::string message_for(const Group& group) {
  return refusals_before_hook(group, our_listing()).at(0).message;
}

Group wanting_volume(const std::string& name, const std::string& persistent) {
  Group group{.wants = {{}}};
  group.wants[0].volumes = {{}, {{"class", name}, {"persistent", persistent}}};
  return group;
}

Group wanting_gpus(const Lines& models) {
  Group group{.wants = {{}}};
  for (const std::string& model : models)
    group.wants[0].gpu.push_back({"vendor/nvidia/model/" + model, "true"});
  return group;
}

Group requiring(const std::string& key, const std::string& value) {
  Group group;
  group.required.push_back({key, value});
  return group;
}

TEST_CASE("an attribute matches by its exact value, and a star in its key stops at a slash") {
  const auto [key, value, matches] = GENERATE(table<std::string, std::string, bool>({
      {"region", "eu", true},
      {"region", "EU", false},
      {"Region", "eu", false},
      {"region", "*", false},
      {"reg", "eu", false},
      {"reg*", "eu", true},
      {"region*", "eu", true},
      {"reg*", "community", false},
      {"zone/*", "1", false},
      {"zone/a/*", "1", true},
      {"zone/b/*", "1", false},
      {"", "", false},
  }));
  CAPTURE(key, value);
  CHECK(subjects_for(requiring(key, value)) ==
        (matches ? Lines{} : Lines{"attribute: " + key + "=" + value}));
}

TEST_CASE("a missing attribute is shown beside ours") {
  CHECK(message_for(requiring("Region", "eu")) ==
        "it requires Region=eu, and we advertise region=eu");
  CHECK(message_for(requiring("tee/type", "cpu")) ==
        "it requires tee/type=cpu, and we advertise no such attribute");
}

TEST_CASE("a volume's attributes must all be in one storage capability") {
  CHECK(subjects_for(wanting_volume("beta2", "true")).empty());
  CHECK(subjects_for(wanting_volume("ram", "false")).empty());
  CHECK(subjects_for(wanting_volume("beta2", "false")) ==
        Lines{"capability: class=beta2 persistent=false"});
  CHECK(refusals_before_hook(wanting_volume("ram", "false"), {}).at(0).subject == "ram");
  CHECK(message_for(wanting_volume("beta3", "true")) ==
        "it needs storage with class=beta3 persistent=true, and we advertise class=beta2 "
        "persistent=true, class=ram persistent=false");
}

TEST_CASE("any one of an order's GPUs must be advertised, as exactly as it is asked for") {
  CHECK(subjects_for(wanting_gpus({"a100", "t4"})).empty());
  CHECK(subjects_for(wanting_gpus({"*"})).empty());
  CHECK(subjects_for(wanting_gpus({"t4/ram/16Gi"})) == Lines{"capability: nvidia t4 16Gi"});
  Group group = wanting_gpus({"h100", "a100"});
  group.wants[0].gpu.push_back({"interconnect/group", "pair0"});
  CHECK(subjects_for(group) == Lines{"capability: nvidia a100 or nvidia h100"});
  CHECK(message_for(group) ==
        "it needs vendor/nvidia/model/a100=true or vendor/nvidia/model/h100=true, and under "
        "capabilities/gpu we advertise vendor/nvidia/model/t4=true");
  CHECK(refusals_before_hook(wanting_gpus({"*"}), {}).at(0).subject == "any nvidia GPU");
}

TEST_CASE("a GPU is shown as the chain spells it, and a slip of case is not lost in a long list") {
  const auto [model, value] =
      GENERATE(table<std::string, std::string>({{"V100", "true"}, {"v100", "True"}}));
  ProviderListing ours;
  for (const char* other : {"A1", "A2", "A3", "A4", "A5", "A6"})
    ours.attributes.push_back({std::string("capabilities/gpu/vendor/amd/model/") + other, "true"});
  ours.attributes.push_back({"capabilities/gpu/vendor/nvidia/model/" + model, value});
  CHECK(refusals_before_hook(wanting_gpus({"v100"}), ours) ==
        std::vector<Cause>{{"capability", "nvidia v100",
                            "it needs vendor/nvidia/model/v100=true, and under capabilities/gpu we "
                            "advertise vendor/nvidia/model/" +
                                model + "=" + value + ", which differs in case"}});
  CHECK(subjects_for(wanting_gpus({"T4"})) == Lines{"capability: vendor/nvidia/model/T4=true"});
}

TEST_CASE("an auditor that knows us is asked for each attribute that it has not signed") {
  Group group{.required = {{"region", "eu"}, {"tier", "community"}, {"zone/a/rack", "1"}},
              .all_of = {"akash1part"}};
  CHECK(subjects_for(group) == Lines{"auditor: akash1part to sign tier=community",
                                     "auditor: akash1part to sign zone/a/rack=1"});
  group.any_of = {"akash1part", "akash1full"};
  group.all_of.clear();
  CHECK(subjects_for(group) == Lines{"auditor: akash1full to sign zone/a/rack=1"});
  CHECK(subjects_for({.any_of = {"akash1b", "akash1a"}}) == Lines{"auditor: akash1a or akash1b"});
}

TEST_CASE("an auditor must have signed every required attribute by itself") {
  Group group = requiring("tier", "community");
  group.any_of = {"akash1part", "akash1none", "akash1full"};
  CHECK(subjects_for(group).empty());
  group.any_of.pop_back();
  CHECK(subjects_for(group) == Lines{"auditor: akash1part to sign tier=community"});
  group.all_of = std::exchange(group.any_of, {"akash1full"});
  CHECK(subjects_for(group) ==
        Lines{"auditor: akash1none", "auditor: akash1part to sign tier=community"});
  group.all_of = {"akash1part"};
  CHECK(message_for(group) ==
        "it requires an audit by akash1part, and that auditor has not signed our tier=community");
}

TEST_CASE("an auditor must have a record of us even if no attribute is required") {
  CHECK(subjects_for({.all_of = {"akash1part"}}).empty());
  CHECK(message_for({.all_of = {"akash1none"}}) ==
        "it requires an audit by akash1none, and we are audited only by akash1full, akash1part");
}

TEST_CASE("an attribute that we lack is not blamed on an auditor that knows us") {
  Group group = requiring("region", "us");
  group.all_of = {"akash1full", "akash1none"};
  CHECK(subjects_for(group) == Lines{"attribute: region=us", "auditor: akash1none"});
}

TEST_CASE("each failed check is given once, in the provider's order") {
  Group group = wanting_volume("beta3", "true");
  group.wants[0].volumes.resize(4);
  CHECK(subjects_for(group) == Lines{"capability: beta3"});
  group.wants[0].volumes.resize(5);
  group.wants.push_back(group.wants[0]);
  group.required = {{"region", "us"}, {"region", "us"}};
  group.any_of = {"akash1none"};
  group.fault = "it is too large";
  CHECK(subjects_for(group) == Lines{"attribute: region=us", "capability: beta3",
                                     "invalid_order: more than 4 volumes", "auditor: akash1none",
                                     "invalid_order: "});
}

TEST_CASE("a tenant's text in a cause is short and printable, however much there is") {
  Group group;
  for (int count = 0; count < 1000; ++count) {
    const std::string text = "\x1b\xff" + std::to_string(count) + std::string(500, 'x');
    group.required.push_back({text, text});
    group.any_of.push_back(text);
  }
  const std::vector<Cause> causes = refusals_before_hook(group, our_listing());
  CHECK(causes.size() == 5);
  for (const Cause& cause : causes) {
    CHECK(cause.subject.starts_with(R"(\x1b\xff)"));
    CHECK(cause.message.find_first_of("\x1b\xff") == std::string::npos);
    CHECK(cause.message.size() < 1000);
  }
}

Order order_on_chain() {
  return {.services = {{.cpu_millis = 125,
                        .memory_bytes = 1000,
                        .volumes = {{"ephemeral", 1}, {"ram", 100}},
                        .gpus = 2,
                        .cards = {{"nvidia", "a100", "80Gi"}, {"amd"}},
                        .count = 3,
                        .architecture = "amd64"}},
          .max_price = Decimal(10)};
}

TEST_CASE("the hook gets sizes divided to the nearest, at least 1, and whole GPUs") {
  Order expected = order_on_chain();
  expected.services[0].cpu_millis = 63;
  expected.services[0].memory_bytes = 333;
  expected.services[0].volumes = {{"ephemeral", 1}, {"ram", 25}};
  CHECK(as_the_hook_gets({order_on_chain()}, {2, 3, 4}) == expected);
  CHECK(as_the_hook_gets({order_on_chain()}, {}) == order_on_chain());
}

TEST_CASE("a hook call is for an order if it differs only in what the provider chose or left out") {
  const auto matches = [](auto change) {
    Order asked = order_on_chain();
    asked.owner = "akash1a";
    asked.services[0].architecture = "";
    asked.services[0].cards = {{"nvidia", "a100", "80Gi"}};
    change(asked, asked.services[0]);
    return is_call_for(asked, order_on_chain());
  };
  CHECK(matches([](Order&, Service&) {}));
  CHECK(matches([](Order&, Service& one) { one.cards = {{"amd", "mi100"}}; }));
  CHECK_FALSE(matches([](Order&, Service& one) { one.cards[0].model = "t4"; }));
  CHECK_FALSE(matches([](Order&, Service& one) { one.cards[0].ram = "40Gi"; }));
  for (const auto amount : {&Service::cpu_millis, &Service::memory_bytes, &Service::gpus,
                            &Service::count, &Service::endpoints, &Service::ips}) {
    CHECK_FALSE(matches([&](Order&, Service& one) { ++(one.*amount); }));
  }
  CHECK_FALSE(matches([](Order&, Service& one) { one.volumes.pop_back(); }));
  CHECK_FALSE(matches([](Order& all, Service&) { all.max_price += Decimal::from_attos(1); }));
  CHECK_FALSE(matches([](Order& all, Service&) { all.denom = "uakt"; }));
  CHECK_FALSE(matches([](Order& all, Service&) { all.services.emplace_back(); }));
}

}  // namespace
}  // namespace bidgate::akash
