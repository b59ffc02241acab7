#include "bidgate/model/input_error.h"
#include "bidgate/model/order.h"
#include "bidgate/model/quantity.h"
#include "support/catch.h"

namespace bidgate {

TEST_CASE("Quantities are read as Kubernetes reads them, rounding up") {
  const auto [text, value] = GENERATE(table<std::string, std::int64_t>({
      {"0", 0},
      {"-0", 0},
      {"+7", 7},
      {"010", 10},
      {"1Ki", 1024},
      {"1.5Gi", 1'610'612'736},
      {".5Ki", 512},
      {"5.", 5},
      {"25000M", 25'000'000'000},
      {"1E", 1'000'000'000'000'000'000},
      {"1E3", 1000},
      {"1e-3", 1},
      {"1n", 1},
      {"1288490188800m", 1'288'490'189},
      {"7Ei", 8'070'450'532'247'928'832},
      {"8Ei", INT64_MAX},
      {"1e99999999999", INT64_MAX},
      {"0e999", 0},
  }));
  CAPTURE(text);
  CHECK(parse_quantity(text) == value);
}

TEST_CASE("CPU quantities are read in millicores") {
  CHECK(parse_quantity_millis("2") == 2000);
  CHECK(parse_quantity_millis("0.1") == 100);
  CHECK(parse_quantity_millis("250m") == 250);
  CHECK(parse_quantity_millis("100u") == 1);
}

TEST_CASE("Text that is no quantity is refused") {
  const std::string text = GENERATE(as<std::string>(), "", ".", "Gi", "-1", "1gi", "1 Gi", "1K",
                                    "1e", "1e3Gi", "1.2.3", "0x10", std::string(101, '1'));
  CAPTURE(text);
  CHECK_THROWS_AS(parse_quantity(text), InputError);
}

TEST_CASE("Decimals are exact to 18 places") {
  CHECK(Decimal::parse("0.1") + Decimal::parse("0.2") == Decimal::parse("0.3"));
  CHECK(Decimal::parse("2000.000000000000000000").str() == "2000");
  CHECK(Decimal::parse("2.5e-3").str() == "0.0025");
  CHECK(Decimal::parse("0.0000000000000000005").attos() == 1);
  CHECK(Decimal::parse("0.00000000000000000049").is_zero());
  CHECK(Decimal::parse("0.005").fixed(2) == "0.01");
  CHECK(Decimal::parse("9.5").fixed(0) == "10");
  CHECK((Decimal{1} - Decimal::parse("1.25")).str() == "-0.25");
  CHECK_THROWS_WITH(Decimal::parse("1e20"), ContainsSubstring("too large"));
  CHECK_THROWS_WITH(Decimal::parse("-1"), ContainsSubstring("negative"));
  CHECK_THROWS_AS(Decimal::parse("12 uact"), InputError);
  CHECK_THROWS_AS(Decimal::parse("9e19") * 2, InputError);
}

TEST_CASE("Amounts are described for people") {
  CHECK(describe(Resource::Cpu, 1500) == "1.5 CPU");
  CHECK(describe(Resource::Memory, 4'000'000'000) == "3.73Gi of memory");
  CHECK(describe(Resource::Gpu, 1) == "1 GPU");
  CHECK(format_bytes(INT64_MAX) == "8Ei");
}

TEST_CASE("An order whose totals could overflow is refused, naming the field") {
  Order order{.services = {{.cpu_millis = 1, .memory_bytes = kMebibyte, .count = 1'920'000}}};
  CHECK_NOTHROW(validate(order));
  order.services[0].memory_bytes = kMaxAmount;
  CHECK_THROWS_WITH(validate(order), ContainsSubstring("resources[0].count"));
  order.services[0].cpu_millis = -1;
  CHECK_THROWS_WITH(validate(order), ContainsSubstring("resources[0].cpu"));
}

}  // namespace bidgate
