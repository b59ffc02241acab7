#include "bidgate/daemon/quick_order.h"

#include <array>
#include <string>

#include "bidgate/akash/order_json.h"
#include "support/catch.h"

namespace bidgate::daemon {
namespace {

std::string order_or_error(Order (*parse)(std::string_view), const std::string& json) {
  try {
    return akash::order_json(parse(json));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST_CASE("The quick reader gives the strict one's order, or its error, whatever is slipped in") {
  const std::string good = R"({"resources":[{"memory":1024,"cpu":100,"count":2,
    "gpu":{"units":1,"attributes":{"vendor":{"nvidia":{"model":"a100","ram":null}}}},
    "storage":[{"class":"beta3","size":5}],"ip_lease_quantity":0}],"unknown":[7,"x"],
    "price":{"denom":"uact","amount":"10.5"},"price_precision":6})";
  const std::array<std::string, 24> slips{"",
                                          "0",
                                          "-",
                                          "-0",
                                          ".0",
                                          "e2",
                                          "e999",
                                          "99999999999999999999",
                                          ":",
                                          ",",
                                          " ",
                                          "\n",
                                          "\"",
                                          "true,",
                                          "null,",
                                          R"("cpu":1,)",
                                          R"("a":1,"a":2,)",
                                          R"("\u0063pu":1,)",
                                          R"(\ud800)",
                                          "\xff",
                                          "\xc3\xa9",
                                          "\xEF\xBB\xBF",
                                          std::string(1, '\0'),
                                          std::string(70, '[') + std::string(70, ']') + ','};
  int orders = 0;
  for (std::size_t at = 0; at <= good.size(); ++at) {
    for (const std::string& slip : slips) {
      const std::string json = std::string(good).replace(at, slip.empty() ? 1 : 0, slip);
      const std::string strict = order_or_error(akash::parse_order, json);
      CAPTURE(json);
      REQUIRE(order_or_error(parse_order_quickly, json) == strict);
      orders += strict.starts_with('{') ? 1 : 0;
    }
  }
  CHECK(orders > 500);
}

}  // namespace
}  // namespace bidgate::daemon
