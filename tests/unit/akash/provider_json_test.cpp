#include <fmt/core.h>

#include "bidgate/akash/order_json.h"
#include "bidgate/akash/provider_status.h"
#include "support/catch.h"

namespace bidgate::akash {
namespace {

constexpr std::string_view kPrice = R"("price":{"denom":"uact","amount":"10.5"})";

std::string order_with(std::string_view entry) {
  return fmt::format(R"({{"resources":[{{{}}}],{}}})", entry, kPrice);
}

std::string order_for_vendors(std::string_view vendors) {
  return order_with(fmt::format(
      R"("cpu":1,"memory":1,"count":1,"gpu":{{"units":1,"attributes":{{"vendor":{}}}}})", vendors));
}

std::string status_with(std::string_view inventory) {
  return fmt::format(R"({{"cluster":{{"leases":1,"inventory":{{{}}}}},"address":"akash1x"}})",
                     inventory);
}

TEST_CASE("an order is read from the hook's line, and written back as the same line") {
  const std::string line =
      R"({"resources":[{"memory":2048,"cpu":750,"gpu":{"units":2,"attributes":{"vendor":)"
      R"({"nvidia":{"model":"h100","ram":"80Gi","interface":"sxm"}}}},"storage":)"
      R"([{"class":"ephemeral","size":10},{"class":"beta2","size":20}],"count":3,)"
      R"("endpoint_quantity":4,"ip_lease_quantity":1}],)"
      R"("price":{"denom":"uakt","amount":"12.500000000000000000"},"price_precision":9})";
  const Order order = parse_order(line + "\n");

  const Service service{.cpu_millis = 750,
                        .memory_bytes = 2048,
                        .volumes = {{"ephemeral", 10}, {"beta2", 20}},
                        .gpus = 2,
                        .cards = {{"nvidia", "h100", "80Gi", "sxm"}},
                        .count = 3,
                        .endpoints = 4,
                        .ips = 1};
  CHECK(order == Order{{service}, Decimal::parse("12.5"), "uakt", 9});
  CHECK(order_json(order) == line);
}

TEST_CASE("what a provider may leave out or add changes nothing") {
  const std::string extra = GENERATE(
      "", R"(,"storage":null)", R"(,"storage":[])", R"(,"gpu":{"units":0,"attributes":{}})",
      R"(,"gpu":{"units":0,"attributes":{"vendor":{"amd":{"model":"mi100"}}}})", R"(,"new":[{}])");
  CHECK(parse_order(order_with(R"("cpu":100,"memory":5,"count":1)" + extra)) ==
        Order{{{.cpu_millis = 100, .memory_bytes = 5}}, Decimal::parse("10.5"), "uact", 6});
}

TEST_CASE("a storage class may be typed loosely, or left out") {
  const Order order = parse_order(order_with(
      R"("cpu":1,"memory":1,"count":1,"storage":[{"class":" RAM ","size":1},{"size":2}])"));
  CHECK(order.services[0].volumes == std::vector<Volume>{{"ram", 1}, {"ephemeral", 2}});
}

TEST_CASE("a storage class that no node could have is refused by name") {
  const auto with_class = [](const std::string& name) {
    return parse_order(order_with(fmt::format(
        R"("cpu":1,"memory":1,"count":1,"storage":[{{"class":"{}","size":1}}])", name)));
  };
  const std::string slip = GENERATE("beta3.", "ephemeral,", ".ram", "beta 3", "-");
  CHECK_THROWS_WITH(with_class(slip),
                    ContainsSubstring("storage[0].class: \"" + slip + "\" is not"));
  CHECK(with_class("ceph.fast-2").services[0].volumes[0].storage_class == "ceph.fast-2");
}

TEST_CASE("the cards that a service accepts survive writing") {
  const auto [vendors, cards] = GENERATE(table<std::string, std::vector<Card>>({
      {"null", {}},
      {R"({"nvidia":{"model":"*"}})", {{"nvidia"}}},
      {R"({"nvidia":[]})", {{"nvidia"}}},
      {R"({"*":{"model":"t4"}})", {{"", "t4"}}},
      {R"({"NVIDIA":{"model":"A100","ram":"40Gi","interface":"PCIe"}})",
       {{"nvidia", "a100", "40Gi", "pcie"}}},
      {R"({"amd":{"model":"mi100"},"nvidia":{"model":"t4"}})",
       {{"amd", "mi100"}, {"nvidia", "t4"}}},
      {R"({"nvidia":[{"model":"a100","ram":"80Gi"},{"model":"h100"}],"amd":{"model":"*"}})",
       {{"nvidia", "a100", "80Gi"}, {"nvidia", "h100"}, {"amd"}}},
  }));
  INFO(vendors);
  const Order order = parse_order(order_for_vendors(vendors));
  CHECK(order.services[0].cards == cards);
  CHECK(parse_order(order_json(order)) == order);
}

TEST_CASE("an architecture and an interconnect group survive writing") {
  const Order order = parse_order(
      order_with(R"("cpu":1,"cpu_arch":"arm64","memory":1,"count":2,)"
                 R"("gpu":{"units":1,"attributes":{"interconnect":{"group":"Pair_0"}}})"));
  CHECK(order.services[0].architecture == "arm64");
  CHECK(order.services[0].interconnect_group == "Pair_0");
  CHECK(parse_order(order_json(order)) == order);
}

TEST_CASE("a bad order is refused with its field") {
  const std::string sound = R"("cpu":1,"memory":1,"count":1)";
  std::string many_cards = R"({"nvidia":[{})";
  for (std::size_t more = 0; more < kMaxCards; ++more) many_cards += ",{}";

  const std::vector<std::pair<std::string, std::string>> rows{
      {"[]", "an order is a JSON object"},
      {fmt::format("{{{}}}", kPrice), "resources: is missing"},
      {fmt::format(R"({{"resources":[],{}}})", kPrice), "resources: an order has from 1"},
      {R"({"resources":[{)" + sound + "}]}", "price: is missing"},
      {R"({"resources":[{)" + sound + R"(}],"price":{"amount":"1"}})", "price.denom"},
      {R"({"resources":[{)" + sound + R"(}],"price":{"denom":"uact","amount":"-1"}})",
       "price.amount"},
      {order_with(R"("memory":1,"count":1)"), "resources[0].cpu"},
      {order_with(R"("cpu":-1,"memory":1,"count":1)"), "resources[0].cpu"},
      {order_with(R"("cpu":0.5,"memory":1,"count":1)"), "resources[0].cpu"},
      {order_with(R"("cpu":1,"memory":18446744073709551616,"count":1)"), "resources[0].memory"},
      {order_with(R"("cpu":1,"memory":1,"count":0)"), "resources[0].count"},
      {order_with(R"("cpu":1,"memory":281474976710656,"count":5000)"), "overflow"},
      {order_with(sound + R"(,"storage":[{"class":"beta3"}])"), "resources[0].storage[0].size"},
      {order_with(sound + R"(,"storage":7)"), "resources[0].storage"},
      {order_with(sound + R"(,"gpu":{"attributes":{}})"), "resources[0].gpu.units"},
      {order_for_vendors(R"({"amd":{"model":")" + std::string(129, 'x') + R"("}})"), "128 bytes"},
      {order_with(sound + R"(,"cpu_arch":"sparc")"), R"(cpu_arch: "sparc" is not a CPU arch)"},
      {order_for_vendors(R"({},"interconnect":{})"), "interconnect.group: is missing"},
      {order_for_vendors(R"({},"interconnect":{"group":"a b"})"), "cannot name a group"},
      {order_for_vendors(many_cards + "]}"), "at most 256 kinds"},
  };
  for (const auto& [json, cause] : rows) {
    INFO(json);
    CHECK_THROWS_WITH(parse_order(json), ContainsSubstring(cause));
  }
}

TEST_CASE("a status gives the reservations, each node's room and the free storage") {
  const StatusReport report = parse_provider_status(status_with(R"(
      "active":[{"cpu":1,"gpu":0,"memory":2,"storage_ephemeral":3}],
      "pending":[{"cpu":4,"gpu":1,"memory":5,"storage_ephemeral":6,"storage":{"ram":7}}],
      "available":{
        "nodes":[{"name":"a","allocatable":{"cpu":90,"gpu":8,"memory":91,"storage_ephemeral":92},
                  "available":{"cpu":10,"gpu":7,"memory":11,"storage_ephemeral":12}},
                 {"name":"b","available":{"cpu":20,"gpu":0,"memory":21,"storage_ephemeral":22}}],
        "storage":[{"class":"beta3","size":500}]})"));

  CHECK(report.status ==
        ProviderStatus{{{4, 5, 6, 1}}, {{1, 2, 3, 0}}, {30, 32, 34, 7}, {{"beta3", 500}}});
  REQUIRE(report.nodes.size() == 2);
  CHECK(report.nodes[0] == ProviderNode{"a", {90, 91, 92, 8}, {10, 11, 12, 7}});
}

TEST_CASE("a status with nothing to list is empty") {
  CHECK(parse_provider_status(status_with(R"("available":{})")) == StatusReport{});
}

TEST_CASE("an overdrawn amount in a status is zero") {
  const StatusReport report = parse_provider_status(status_with(R"("available":{
      "nodes":[{"available":{"cpu":18446744073709551000,"memory":9}}],
      "storage":[{"class":"beta3","size":-4}]})"));
  CHECK(report.status.available == Resources{0, 9});
  CHECK(report.status.available_storage_bytes.at("beta3") == 0);
}

TEST_CASE("an answer that lists no inventory is never taken for an empty one") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {status_with(R"("available":{},"error":{})"), "no inventory yet"},
      {"{}", "not a provider's status"},
      {R"({"cluster":null})", "not a provider's status"},
      {status_with(R"("pending":[{"cpu":"lots"}])"), "pending[0].cpu"},
      {"<html>502</html>", "line 1"},
  }));
  CHECK_THROWS_WITH(parse_provider_status(body), ContainsSubstring(cause));
}

TEST_CASE("free IPs are the pool less those in use") {
  CHECK(parse_free_ips(R"({"Available":10,"InUse":3})") == 7);
  CHECK(parse_free_ips(R"({"Available":2,"InUse":3})") == 0);
  CHECK_THROWS_WITH(parse_free_ips("{}"), ContainsSubstring("Available"));
}

}  // namespace
}  // namespace bidgate::akash
