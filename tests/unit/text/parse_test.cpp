#include <string>

#include "bidgate/model/input_error.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/value.h"
#include "support/catch.h"

namespace bidgate::text {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string json_of(const Value& value) {
  return JsonWriter().tree(value).take();
}

std::string repeat(const std::string& text, int times) {
  std::string out;
  for (int i = 0; i < times; ++i) out += text;
  return out;
}

// Each level is ten aliases of the one before.
std::string alias_bomb(const std::string& seed, int levels) {
  std::string yaml = "l0: &l0 " + seed + "\n";
  for (int level = 1; level <= levels; ++level) {
    const std::string name = "l" + std::to_string(level);
    yaml.append(name).append(": &").append(name).append(" [");
    yaml.append(repeat("*l" + std::to_string(level - 1) + ",", 10)).append("]\n");
  }
  return yaml;
}

TEST_CASE("YAML gives the same tree however it was saved") {
  const std::string yaml = GENERATE(
      as<std::string>(), "a: 1\nb: [x, y]\n", "a: 1\nb:\n- x\n- y", "# note\ra: 1\rb: [x, y]\r",
      "\xEF\xBB\xBF# note\na: 1\nb: [x, y]\n",
      "---\r\na: 1 # note\r\n\r\nb:\r\n  - x\r\n  - 'y'\r\n", "---\n---\na: 1\nb: [x, y]\n---\n",
      "a: 1\nb: [x, y]\n...\n", R"({"a": 1, "b": ["x", "y"]})");
  CHECK(json_of(parse_yaml(yaml)) == R"({"a":1,"b":["x","y"]})");
}

TEST_CASE("YAML scalars, aliases and merge keys") {
  for (const auto& [yaml, json] : Rows{
           {"", "null"},
           {"[1.60, 010, 1e3, .5, '5', 5m, True, yes, ~, '']",
            R"([1.60,"010",1e3,".5","5","5m",true,"yes",null,""])"},
           {"a: |\n  text\n", R"({"a":"text\n"})"},
           {"a: &x {k: 1}\nb: *x", R"({"a":{"k":1},"b":{"k":1}})"},
           {"a: &x {k: 1, m: 2}\nb: {k: 3, <<: *x}", R"({"a":{"k":1,"m":2},"b":{"k":3,"m":2}})"},
           {"<<: [{k: 1}, {k: 2, m: 3}]", R"({"k":1,"m":3})"},
       }) {
    CAPTURE(yaml);
    CHECK(json_of(parse_yaml(yaml)) == json);
  }
  CHECK(parse_yaml_documents("a: 1\n---\n---\nb: 2\n").size() == 2);
}

TEST_CASE("bad YAML is refused with its line") {
  for (const auto& [yaml, error] : Rows{
           {"a: 1\nb: 2\na: 3", R"(line 3: duplicate key "a": it is already set on line 1)"},
           {"a:\n\tb: 1", "line 2: malformed YAML"},
           {"a: 1\n  b: 2", "line 2: malformed YAML"},
           {"a: [1, 2", "missing comma or bracket"},
           {"a: \"open\nb: 2\n", "quote"},
           {"a: 'open\nb: 2\n", "quote"},
           {"a: 1\r\nb: 'open\r\nc: 2\r\n  ", "line 2: malformed YAML: a quote"},
           {"a:\xC2\xA0x\nb: 1", "no-break space"},
           {"```yaml\na: 1\n```", "Markdown"},
           {"*: 1", "needs quotes"},
           {"a: &x [*x]", "inside its own anchor"},
           {"<<: 5", "<< takes a map"},
           {"a: {{ .Values.a }}", "a key must be text"},
           {"a: 1\n---\nb: 2", "line 3: a second YAML document"},
           {",", "a stray character"},
           {repeat("[", 100) + repeat("]", 100), "nesting is too deep"},
           {repeat("[", 1'000'000), "nesting is too deep"},
           {repeat("- ", 5000), "nesting is too deep"},
           {"a: &a " + repeat("[", 40) + repeat("]", 40) + "\nb: " + repeat("[", 40) + "*a" +
                repeat("]", 40),
            "nesting is too deep"},
           {"[" + repeat("1,", 300'000), "too many values"},
           {alias_bomb("x", 12), "too many values"},
           {alias_bomb(std::string(100'000, 'x'), 3), "aliases expand to too much text"},
           {std::string(5'000'000, ' '), "too large: the limit is 4Mi"},
       }) {
    CAPTURE(yaml.substr(0, 40));
    CHECK_THROWS_WITH(parse_yaml(yaml), ContainsSubstring(error));
  }
}

TEST_CASE("a line ends once, wherever the text is cut for the parser") {
  for (std::size_t padding = 1000; padding < 1050; ++padding) {
    for (const std::string end : {"\r\n", "\r"}) {
      std::string yaml(padding, '#');
      const Value root = parse_yaml(yaml.append(end).append("a: |").append(end).append(" b") + end);
      CHECK(json_of(root) == R"({"a":"b\n"})");
      CHECK(root.position.line == 2);
    }
  }
}

TEST_CASE("a long text reads the same wherever it is cut between documents") {
  const std::string padding = "#" + std::string(300'000, 'x') + "\n";
  const std::vector<Value> documents =
      parse_yaml_documents(padding + "a: 1\r\n---\r" + padding + "---x: |+\n b\n--- 3");
  REQUIRE(documents.size() == 3);
  CHECK(json_of(documents[1]) == R"({"---x":"b\n"})");
  CHECK(documents[1].position.line == 5);
  CHECK(documents[2].position.line == 7);

  const auto error_in = [](const std::string& yaml) -> std::string {
    try {
      parse_yaml_documents(yaml);
    } catch (const InputError& error) {
      return error.what();
    }
    return "none";
  };
  for (const std::string fault : {"a: 'open", "a: [1,", "a: {b", "a:\n\tb: 1", "a: 1\na: 2", ","}) {
    CAPTURE(fault);
    const auto around = [&](const std::string& comment) {
      std::string yaml = comment;
      return yaml.append("---\n").append(comment).append(fault).append("\n---\nb: 'c'\n");
    };
    CHECK(error_in(around("#\n")).starts_with("line "));
    CHECK(error_in(around(padding)) == error_in(around("#\n")));
  }
}

TEST_CASE("a duplicate is found in a large map too") {
  std::string yaml;
  for (int key = 0; key < 100; ++key) yaml += "k" + std::to_string(key) + ": 1\n";
  CHECK(parse_yaml(yaml).members.size() == 100);
  CHECK_THROWS_WITH(parse_yaml(yaml + "k7: 2"), ContainsSubstring("already set on line 8"));
}

TEST_CASE("a syntax error never quotes the text") {
  for (const char* yaml :
       {"key: *SECRET", "key: \"SECRET\\q\"", "%YAML SECRET\n---\na: 1", "key: SECRET: x",
        "key: [SECRET", "key: \"\\xSECRET\"", "key: 'SECRET"}) {
    CHECK_THROWS_WITH(parse_yaml(yaml), !ContainsSubstring("SECRET"));
  }
  for (const char* json :
       {R"({"env": "SECRET)", R"({"env": "SECRET\q"})", R"(["SECRET" SECRET])"}) {
    CHECK_THROWS_WITH(parse_json(json), !ContainsSubstring("SECRET"));
  }
}

TEST_CASE("JSON keeps its numbers' text and its lines") {
  const Value root = parse_json("\xEF\xBB\xBF{\"a\": 0.10\n,\r\n\"b\": [99999999999999999999999]}");
  CHECK(json_of(root) == R"({"a":0.10,"b":[99999999999999999999999]})");
  CHECK(root.find("a")->position.line == 1);
  CHECK(root.find("b")->position.line == 3);
}

TEST_CASE("bad JSON is refused with the cause") {
  for (const auto& [json, error] : Rows{
           {"", "unexpected end of input"},
           {"{\n\"a\": tru}", "line 2: malformed JSON"},
           {"{} x", "malformed JSON"},
           {std::string("{}\0x", 4), "NUL"},
           {R"({"a": 1, "a": 2})", "duplicate key"},
           {"[1e999]", "a number is too large"},
           {"[\"\xFF\"]", "UTF-8"},
           {repeat("[", 1'000'000), "nesting is too deep"},
       }) {
    CAPTURE(json.substr(0, 40));
    CHECK_THROWS_WITH(parse_json(json), ContainsSubstring(error));
  }
}

}  // namespace
}  // namespace bidgate::text
