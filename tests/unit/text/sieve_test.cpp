#include "bidgate/text/sieve.h"

#include <string>
#include <utility>
#include <vector>

#include "bidgate/text/json_writer.h"
#include "bidgate/text/packed_values.h"
#include "support/catch.h"

namespace bidgate::text {
namespace {

Detail detail_by_name(std::string_view key, std::size_t /*depth*/) {
  if (key == "whole") return Detail::Whole;
  return key == "open" || key == "items" ? Detail::Entries : Detail::Outline;
}

// The items and the documents, in the order that they were handed over.
std::string sifted(const std::string& text, decltype(sift_yaml)* sift = sift_yaml) {
  std::string all;
  const auto take = [&](const Value& value) { all += JsonWriter().tree(value).take() + ";"; };
  sift(text, {}, {detail_by_name, "sought", take, take});
  return all;
}

TEST_CASE("a sieve keeps what is wanted, and hands over each item") {
  for (const auto& [yaml, kept] : std::vector<std::pair<std::string, std::string>>{
           {"a: 1\nb: {c: 2}\nd: [3]", R"({"a":1,"b":{},"d":[]};)"},
           {"open: [{a: 1, b: [2], open: {c: 3}}]", R"({"open":[{"a":1,"b":[],"open":{"c":3}}]};)"},
           {"whole: {a: {b: [1]}}\nc: {whole: [1]}", R"({"whole":{"a":{"b":[1]}},"c":{}};)"},
           {"a: [1, {b: 2, c: {sought: [3]}}]", R"({"a":[{"c":{"sought":[]}}]};)"},
           {"items: [1, {a: [2]}]\nkind: List\n---\n---\nb: 3",
            R"(1;{"a":[]};{"items":[],"kind":"List"};{"b":3};)"},
           {"open: {items: [1]}", R"({"open":{"items":[1]}};)"},
           {"items: {a: 1}", R"({"items":{"a":1}};)"},
           {"[{items: [1]}]", "[];"},
           {"a: {b: &x {c: [1]}}\nopen: *x", R"({"a":{"b":{"c":[1]}},"open":{"c":[1]}};)"},
           {"a: {b: &x 1}\nc: *x", R"({"a":{},"c":1};)"},
           {"items: [&x {a: [1]}, *x]", R"({"a":[1]};{"a":[1]};{"items":[]};)"},
           {"items: &x [1]\nopen: *x", R"({"items":[1],"open":[1]};)"},
           {"open: {<<: {a: 1, b: 2}, a: 3}", R"({"open":{"b":2,"a":3}};)"},
           {"a: {b: 1, <<: {b: {sought: 2}}}", R"({"a":{}};)"},
       }) {
    CAPTURE(yaml);
    CHECK(sifted(yaml) == kept);
  }
  CHECK(sifted(R"({"items": [{"a": [1]}], "b": {"c": 2}})", sift_json) ==
        R"({"a":[]};{"items":[],"b":{}};)");
}

TEST_CASE("what a sieve drops is still checked") {
  CHECK_THROWS_WITH(sifted("a:\n  y: 1\n  x: 2\n  y: {x: 3}\n  x: 4\n  y: 5"),
                    R"(line 4: duplicate key "y": it is already set on line 2)");
  CHECK_THROWS_WITH(sifted("{\"a\": {\"\": 1,\n\"\": 2}}", sift_json),
                    R"(line 2: duplicate key "": it is already set on line 1)");
  CHECK_THROWS_WITH(sifted("a:\n  <<: 5"), "line 2: << takes a map, or a list of maps");
  CHECK_THROWS_WITH(sifted("[1]: 2"), ContainsSubstring("a key must be text"));
  std::string many = "a:\n";
  for (std::size_t count = 0; count < ParseLimits{}.max_values; ++count) many += "- 1\n";
  CHECK_THROWS_WITH(sifted(many), ContainsSubstring("too many values"));
}

TEST_CASE("packed values come back as they were, with their lines") {
  const std::vector<Value> documents =
      parse_yaml_documents("a: &x [1.0, '2', true, ~]" + std::string(300, '\n') +
                           "b: *x\n'': " + std::string(20'000, 'c') + "\n---\nb: {a: {}}");
  PackedValues packed;
  for (const Value& document : documents) packed.add(document);
  REQUIRE(packed.size() == 2);
  for (const std::size_t index : {1, 0}) {
    CHECK(JsonWriter().tree(packed.unpack(index)).take() ==
          JsonWriter().tree(documents[index]).take());
  }
  const Value first = packed.unpack(0);
  CHECK(first.members[1].position.line == 301);
  CHECK(first.members[1].value.items[2].position.line == 1);
  CHECK(first.members[2].value.position.line == 302);
}

}  // namespace
}  // namespace bidgate::text
