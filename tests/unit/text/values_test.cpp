#include <cmath>

#include "bidgate/text/amounts.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "support/catch.h"

namespace bidgate::text {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a field's error gives the line and the path") {
  const Value document = parse_yaml("a:\n  list:\n    - {n: lots}\n  memroy: 1\n  mode: Obsreve");
  const Field a = Field(document)["a"];
  CHECK_THROWS_WITH(a["list"].items()[0]["n"].integer(),
                    R"(line 3: a.list[0].n: must be a whole number, not "lots")");
  CHECK_THROWS_WITH(a["none"]["deeper"].string(), "line 1: a.none.deeper: is missing");
  CHECK_THROWS_WITH(a["list"]["key"], ContainsSubstring("must be a map"));
  CHECK_THROWS_WITH(a.only({"list", "memory", "mode"}),
                    R"(line 4: a.memroy: unknown key; did you mean "memory"?)");
  CHECK_THROWS_WITH(a.only({"list", "cpu"}), ContainsSubstring("expected one of list, cpu"));
  CHECK_THROWS_WITH(a["mode"].one_of({"enforce", "observe"}), ContainsSubstring(R"("observe"?)"));
}

TEST_CASE("whole numbers") {
  const auto read = [](const char* yaml) {
    const Value value = parse_yaml(yaml);
    return Field(value).integer(0, 5000);
  };
  CHECK(read("010") == 10);
  CHECK(read("'12'") == 12);
  CHECK(read("1e+03") == 1000);
  CHECK(read("4.0") == 4);
  CHECK_THROWS_WITH(read("4.5"), ContainsSubstring("whole number"));
  CHECK_THROWS_WITH(read("-1"), ContainsSubstring("negative"));
  for (const char* yaml : {"5001", "18446744073709551616", "1e999"}) {
    CHECK_THROWS_WITH(read(yaml), ContainsSubstring("too large"));
  }
}

TEST_CASE("sizes as people type them") {
  for (const char* text : {"32Gi", "32 GiB", "32gi", " 32GI ", "32768Mi", "0.03125Ti"}) {
    CHECK(parse_bytes(text) == 32 * kGibibyte);
  }
  for (const char* text : {"32G", "32GB", "32 gb", "32000M", "32000mb", "32e9B"}) {
    CHECK(parse_bytes(text) == 32'000'000'000);
  }
  CHECK(parse_bytes("0") == 0);
  CHECK_THROWS_WITH(parse_bytes("32"), ContainsSubstring("ambiguous"));
  CHECK_THROWS_WITH(parse_bytes("32m"), ContainsSubstring("did you mean 32Mi?"));
  CHECK_THROWS_WITH(parse_bytes("1,5Gi"), ContainsSubstring("comma"));
  CHECK_THROWS_WITH(parse_bytes("-1Gi"), ContainsSubstring("negative"));
  CHECK_THROWS_WITH(parse_bytes("32 gigs"), ContainsSubstring("unknown unit"));
  CHECK_THROWS_WITH(parse_bytes("1Pi"), ContainsSubstring("the most is 256Ti"));
  for (const char* text : {"0", "1B", "1536Mi", "32G", "2Ti", "1001k"}) {
    CHECK(exact_bytes(parse_bytes(text)) == text);
  }
}

TEST_CASE("CPUs, percentages and durations") {
  CHECK(parse_cpus("0.5") == 500);
  CHECK(parse_cpus("500m") == 500);
  CHECK(parse_cpus("0.0001") == 1);
  CHECK_THROWS(parse_cpus("8Gi"));
  CHECK_THROWS(parse_count("1.5"));

  CHECK(exact_percent(parse_percent("2.5 %")) == "2.5%");
  CHECK_THROWS_WITH(parse_percent("0.1"), ContainsSubstring("5%"));
  CHECK_THROWS_WITH(parse_percent("101%"), ContainsSubstring("the most is 100%"));

  for (const char* text : {"90m", "1.5h", "1h30m", "1h 30min", "90 minutes", "5400000ms"}) {
    CHECK(parse_duration(text) == 90min);
  }
  CHECK(exact_duration(parse_duration("2w")) == "14d");
  CHECK_THROWS_WITH(parse_duration("60"), ContainsSubstring("needs a unit"));
  CHECK_THROWS_WITH(parse_duration("3M"), ContainsSubstring("ambiguous"));
  CHECK_THROWS_WITH(parse_duration("1e18d"), ContainsSubstring("100 years"));
}

TEST_CASE("other people's text stays text") {
  CHECK(printable("a\x1b[2J\n\xFF caf\xC3\xA9") == "a\\x1b[2J\\x0a\\xff caf\xC3\xA9");
  CHECK(printable("\xC2\x9B\xE2\x80\x8B") == "\\x9b\\u200b");
  CHECK(printable("abcdef", 3) == "abc...");

  JsonWriter json;
  json.begin_object().member("a\"\\", "\n\x1b\xED\xA0\xC3\xA9").begin_array("b").value(-1);
  json.value(true).value(0.5).value(std::nan("")).end_array().end_object();
  CHECK(json.str() ==
        "{\"a\\\"\\\\\":\"\\n\\u001b\\ufffd\\ufffd\xC3\xA9\",\"b\":[-1,true,0.5,null]}");
}

TEST_CASE("base64") {
  CHECK(base64_encode("hook") == "aG9vaw==");
  CHECK(base64_decode("aG9v\r\naw==\n") == "hook");
  CHECK(base64_decode(base64_encode(std::string(5, '\0'))) == std::string(5, '\0'));
  CHECK(base64_decode("").empty());
  for (const char* text : {"aG9vaw", "a=9v", "====", "aG9!", "aG9v----"}) {
    CHECK_THROWS_AS(base64_decode(text), InputError);
  }
}

TEST_CASE("files") {
  CHECK_THROWS_WITH(read_file("/nonexistent/x"), ContainsSubstring("x: No such file"));
  CHECK_THROWS_WITH(read_file("/"), ContainsSubstring("Is a directory"));
  CHECK_THROWS_WITH(read_file("/dev/zero"), ContainsSubstring("the limit is 4Mi"));
  CHECK(resolve_path("/etc/bidgate", "./token") == "/etc/bidgate/token");
  CHECK(resolve_path("/etc/bidgate", "/run/token") == "/run/token");
}

}  // namespace
}  // namespace bidgate::text
