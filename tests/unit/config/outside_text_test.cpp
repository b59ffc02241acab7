// Owner lists and price feeds.

#include "bidgate/config/fetched.h"
#include "bidgate/model/input_error.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

TEST_CASE("a list of addresses") {
  CHECK(parse_address_list("\xEF\xBB\xBF# Ours\r\nakash1a # not akash1x\r\n\r\n- akash1b, Bob\n"
                           "\"AKASH1C\",\"akash1d\"") ==
        policy::Addresses{"akash1a", "akash1b", "akash1c", "akash1d"});
  CHECK(parse_address_list("# Nobody\n").empty());
  for (const char* page : {"<html>akash1a</html>", "404: Not Found", R"({"error": "akash1a"})",
                           "\n <!DOCTYPE html>\nakash1a", R"({"errors": ["akash1a is unknown"]})",
                           "akash1", "\xFF\xFE", "[]"}) {
    CHECK_THROWS_WITH(parse_address_list(page), ContainsSubstring("no list of addresses"));
  }
}

TEST_CASE("a list in any layout that the stock script's grep takes") {
  for (const char* list :
       {"Tenants\nakash1a\nakash1b\nLast changed in May", "name,address\nAl,akash1a\nBo,akash1b",
        "Al: akash1a\rBo: akash1b", "# Ours\rakash1a\rakash1b", "[\n \"akash1a\",\n \"akash1b\"\n]",
        "| Al | akash1a |\n|---|---|\n| Bo | `akash1b` |", "1. akash1a\n2. akash1b",
        R"({"tenants": ["akash1a", "akash1b"]})", "\u00a0akash1a\u00a0\n\u200bakash1b"}) {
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
