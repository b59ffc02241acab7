#include "bidgate/setup/values_file.h"

#include <utility>

#include "bidgate/model/input_error.h"
#include "support/catch.h"

namespace bidgate::setup {
namespace {

using Edit = std::pair<std::string, std::string>;

TEST_CASE("only the script's value changes, and it can be changed back") {
  const auto [before, after] = GENERATE(values<Edit>({
      {"a: 1\nbidpricescript: b2xk\nb: 2\n", "a: 1\nbidpricescript: bmV3\nb: 2\n"},
      {"bidpricescript:  \"b2xk\" # mine\r\nb: 2", "bidpricescript:  \"bmV3\" # mine\r\nb: 2"},
      {"bidpricescript: b2xk # mine\n  # too\n", "bidpricescript: bmV3 # mine\n  # too\n"},
      {"\xEF\xBB\xBF'bidpricescript': 'b2xk'", "\xEF\xBB\xBF'bidpricescript': 'bmV3'"},
      {"a: 1\rbidpricescript: b2xk\r", "a: 1\rbidpricescript: bmV3\r"},
      {"bidpricescript:\n  b2xk\nb: 2\n", "bidpricescript:\n  bmV3\nb: 2\n"},
      {"bidpricescript: |\r\n  b2\r\n  xk\r\n\r\nb: 2", "bidpricescript: |\r\n  bmV3\r\n\r\nb: 2"},
      {"bidpricescript: >-\n    b2xk\n", "bidpricescript: >-\n    bmV3\n"},
      {"{\"bidpricescript\": \"b2xk\", \"b\": 2}", "{\"bidpricescript\": \"bmV3\", \"b\": 2}"},
      {"{b: 2, bidpricescript: b2xk}", "{b: 2, bidpricescript: bmV3}"},
      {"bidpricescript: YQ==\n---\nbidpricescript: b2xk",
       "bidpricescript: YQ==\n---\nbidpricescript: bmV3"},
      {"bidpricescript: YQ==\nbidpricescript: b2xk", "bidpricescript: YQ==\nbidpricescript: bmV3"},
  }));
  CHECK(with_script_value(before, "bmV3") == after);
  CHECK(with_script_value(after, script_value_in(before)) == before);
}

TEST_CASE("a value that is missing or empty is added") {
  const auto [before, after] = GENERATE(values<Edit>({
      {"", "bidpricescript: bmV3\n"},
      {"a: 1\r\nb: 2", "a: 1\r\nb: 2\r\nbidpricescript: bmV3\r\n"},
      {"  a: 1\n", "  a: 1\n  bidpricescript: bmV3\n"},
      {"# bidpricescript: x\na: {bidpricescript: y}\n",
       "# bidpricescript: x\na: {bidpricescript: y}\nbidpricescript: bmV3\n"},
      {"bidpricescript: # none\nb: 2\n", "bidpricescript: bmV3 # none\nb: 2\n"},
      {"bidpricescript:", "bidpricescript: bmV3"},
      {"bidpricescript: null\n", "bidpricescript: bmV3\n"},
      {"bidpricescript: \"\"\n", "bidpricescript: \"bmV3\"\n"},
      {"a: 1\n...\n", "bidpricescript: bmV3\na: 1\n...\n"},
      {"{\"a\": 1}\n", "{\"bidpricescript\": \"bmV3\", \"a\": 1}\n"},
      // A line end there would become part of the wallet's key.
      {"---\nkey: |\n  abc", "---\nbidpricescript: bmV3\nkey: |\n  abc"},
  }));
  CHECK(with_script_value(before, "bmV3") == after);
}

TEST_CASE("a file in which more would change is refused") {
  const std::string yaml = GENERATE(
      as<std::string>(), "bidpricescript: &script b2xk\nother: *script\n", "- a\n", "a: [\n",
      std::string("\xFF\xFE"
                  "a\0:\0 \0"
                  "1\0",
                  10));
  CHECK_THROWS_AS(with_script_value(yaml, "bmV3"), InputError);
}

}  // namespace
}  // namespace bidgate::setup
