#include "bidgate/kube/snapshot.h"

#include "bidgate/kube/object_stream.h"
#include "bidgate/text/json_writer.h"
#include "scratch_folder.h"
#include "support/catch.h"

namespace bidgate::kube {
namespace {

// Each item and document that comes of feeding the text in pieces of this size, as JSON again.
std::vector<std::string> streamed(std::string_view text, std::size_t piece = 1 << 20) {
  std::vector<std::string> out;
  const auto keep = [&](const text::Value& value) {
    out.push_back(text::JsonWriter().tree(value).take());
  };
  ObjectStream stream({[&](const auto& item, const auto& /*list*/) { keep(item); }, keep});
  for (std::size_t at = 0; at < text.size(); at += piece) stream.feed(text.substr(at, piece));
  return out;
}

TEST_CASE("a stream gives the same objects wherever it is cut, and never env") {
  const std::string text =
      R"({"items":[{"a":0.10,"env":[{"value":"secret","x":[]}],"b":{"items":[-12]}},)"
      R"({"args":1,"c":"\u0041}"}],"n":null})"
      "\r\n"
      R"({"d":true,"e":1e3}{"f":[]})";
  const std::vector<std::string> expected{R"({"a":0.10,"b":{"items":[-12]}})", R"({"c":"A}"})",
                                          R"({"items":[],"n":null})", R"({"d":true,"e":1e3})",
                                          R"({"f":[]})"};
  for (std::size_t piece = 1; piece <= text.size(); ++piece) {
    INFO(piece);
    REQUIRE(streamed(text, piece) == expected);
  }
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE("a stream limits each object, and not the list") {
  const std::string zeros = repeated("0,", kMaxObjectValues / 2) + "0";
  CHECK(streamed("{\"items\":[[" + zeros + "],[" + zeros + "]]}").size() == 3);
  CHECK_THROWS_WITH(streamed("{\"items\":[[" + zeros + "," + zeros + "]]}"),
                    ContainsSubstring("200000 values"));
  CHECK_THROWS_WITH(streamed(repeated("{\"a\":", kMaxObjectDepth + 1)), ContainsSubstring("deep"));
  CHECK_THROWS_WITH(streamed("{\"env\":\"" + std::string(kMaxObjectBytes, 'x')),
                    ContainsSubstring("32 MiB"));
}

Snapshot snapshot_of(const std::string& text) {
  const ScratchFolder folder;
  return read_snapshot(folder.write("cluster.json", text));
}

TEST_CASE("a snapshot may be saved in several ways") {
  const std::string node = R"("metadata":{"name":"n"},"status":{"capacity":{"cpu":0.5}}})";
  const std::string pod = R"("metadata":{"name":"p"},"spec":{"nodeName":"n"}})";
  const std::string a_node = R"({"kind":"Node",)" + node;
  const std::string a_pod = R"({"kind":"Pod",)" + pod;
  const std::vector<std::string> texts{
      R"({"items":[)" + a_pod + "," + a_node + R"(,{"kind":"Service"}],"kind":"List"})",
      "\xEF\xBB\xBF{\r\n\"items\":[" + a_node + "," + a_node + "," + a_pod + "]}\r\n",
      R"({"kind":"NodeList","items":[{)" + node + R"(]} {"items":[{)" + pod +
          R"(],"kind":"PodList"})",
      a_node + "\n" + a_pod,
  };
  for (const std::string& text : texts) {
    INFO(text);
    const Snapshot snapshot = snapshot_of(text);
    REQUIRE(snapshot.events.size() == 6);
    const auto& nodes = std::get<cluster::NodesListed>(snapshot.events[0]).nodes;
    REQUIRE(nodes.size() == 1);
    CHECK(nodes[0].allocatable.cpu_millis == 500);
    CHECK(std::get<cluster::PodsListed>(snapshot.events[2]).table->find("default", "p"));
    CHECK(std::get<cluster::Fresh>(snapshot.events[5]).as_of == Time::max());
  }
}

TEST_CASE("a bad snapshot is refused with the cause") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"", "kubectl get"},
      {"{}", "kubectl get"},
      {"[]", "expected a JSON object"},
      {"apiVersion: v1\nitems: []", "line 1: not valid JSON"},
      {"{\n\"items\": [\n}", "line 3: not valid JSON"},
      {R"({"items":[)", "ends in the middle"},
      {R"({"items":{}})", "items"},
      {R"({"items":[{"metadata":{"name":"n"}}]})", "no kind"},
      {R"({"items":[{"kind":"Node"}]})", "item 1: metadata.name"},
  };
  for (const auto& [text, cause] : rows) {
    CHECK_THROWS_WITH(snapshot_of(text), ContainsSubstring(cause));
  }
  CHECK_THROWS_WITH(snapshot_of(R"({"items":[)" + repeated(R"({"a":[0,0]},)", 250'001)),
                    ContainsSubstring("item 250001: items with no kind"));
  CHECK_THROWS_WITH(read_snapshot("/no/such.json"), "/no/such.json: No such file or directory");
}

}  // namespace
}  // namespace bidgate::kube
