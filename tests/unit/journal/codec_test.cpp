#include "codec.h"

#include <boost/algorithm/hex.hpp>
#include <fstream>
#include <random>

#include "samples.h"
#include "support/catch.h"

namespace bidgate::journal {
namespace shapes {

// The same two structs, before and after each has gained members.
struct OldPart {
  std::string name;
};
struct Old {
  std::vector<OldPart> parts;
  int last = 0;
};
struct NewPart {
  int weight = 7;
  std::string name;
};
struct New {
  std::vector<NewPart> parts;
  Resources room{1, 2};
  int last = 0;
};
BIDGATE_DESCRIBE(OldPart, name)
BIDGATE_DESCRIBE(Old, parts, last)
BIDGATE_DESCRIBE(NewPart, name, weight)
BIDGATE_DESCRIBE(New, parts, last, room)

}  // namespace shapes

namespace {

using samples::Age;

std::string blob_of(const auto& value) {
  std::string encoded;
  Encoder{encoded}(value);
  return as_blob(encoded);
}

template <typename Value>
Value read_like(const Value& /*type*/, std::string_view blob) {
  return Decoder::of_blob(blob).record<Value>();
}

// A record that a writer had no more to say of than the one before it is listed only once.
std::string kept_blob(const std::string& name, std::string_view writer) {
  std::ifstream file("tests/data/journal-records.txt");
  std::string found;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name + " ")) continue;
    const std::string_view rest = std::string_view(line).substr(name.size() + 1);
    const std::size_t space = rest.find(' ');
    if (rest.substr(0, space) > writer) break;
    found = boost::algorithm::unhex(std::string(rest.substr(space + 1)));
  }
  REQUIRE_FALSE(found.empty());
  return found;
}

TEST_CASE("the bytes that each writer has stored still read as the same values") {
  const auto [writer, age] = GENERATE(table<std::string, Age>({{"1a", Age::Released},
                                                               {"1b", Age::Updates},
                                                               {"1c", Age::GpuHistory},
                                                               {"2a", Age::GpuHistory},
                                                               {"3a", Age::Chain}}));
  samples::for_each(age, [&](const std::string& name, const auto& sample) {
    CAPTURE(name, writer);
    const std::string kept = kept_blob(name, writer);
    CHECK(Decoder::of_blob(kept).is_format1() == writer.starts_with('1'));
    // Every member is encoded, so equal bytes mean equal values.
    CHECK(boost::algorithm::hex(blob_of(read_like(sample, kept))) ==
          boost::algorithm::hex(blob_of(sample)));
  });
}

TEST_CASE("what is written reads back") {
  const cluster::SavedState memory = samples::memory(Age::Chain, true, false);
  CHECK(read_like(memory, blob_of(memory)) == memory);
  // The lengths of these structs take one, two and three bytes.
  for (const std::size_t size : {0, 61, 62, 63, 64, 8188, 8189, 8190, 8191, 8192}) {
    const std::vector<Volume> volumes{{std::string(size, 'x'), 1}, {"next", 2}};
    CHECK(read_like(volumes, blob_of(volumes)) == volumes);
  }
}

TEST_CASE("what steering reads of nodes and pods reads back") {
  using enum Requirement::Operator;
  Pod pod{.amd_gpus = 1, .extended = {{"a/b", 2}}, .interconnect_group = 4'000'000'000};
  pod.constraints = {
      {{{1, In, {4'000'000'000}}, {2, NotIn}, {3, Exists}}, {{4, DoesNotExist}, {5, Gt}, {6, Lt}}},
      {{7, 8, 9}},
      "g1",
      true};
  CHECK(read_like(pod, blob_of(pod)) == pod);
  const Node node{.hardware = {.architecture = "arm64"},
                  .amd_gpus = 0,
                  .extended = pod.extended,
                  .labels = {{1, 4'000'000'000}}};
  CHECK(read_like(node, blob_of(node)) == node);
}

TEST_CASE("a member that a record lacks has its default, however deep it is") {
  const auto read = read_like(shapes::New{}, blob_of(shapes::Old{{{"a"}, {"b"}}, 5}));
  REQUIRE(read.parts.size() == 2);
  CHECK((read.parts[1].name == "b" && read.parts[1].weight == 7));
  CHECK((read.last == 5 && read.room == Resources{1, 2}));
}

TEST_CASE("a reader skips the members that it does not know") {
  const auto read = read_like(shapes::Old{}, blob_of(shapes::New{{{1, "a"}, {2, "b"}}, {3}, 5}));
  REQUIRE(read.parts.size() == 2);
  CHECK((read.parts[1].name == "b" && read.last == 5));
}

TEST_CASE("a record that is cut short is corrupt, and never taken for an older one") {
  samples::for_each(Age::Chain, [](const std::string& name, const auto& sample) {
    const std::string blob = blob_of(sample);
    for (std::size_t size = 0; size < blob.size(); ++size) {
      CAPTURE(name, size);
      CHECK_THROWS_AS(read_like(sample, blob.substr(0, size)), Trouble);
    }
  });
}

TEST_CASE("a number that no enumerator has is corrupt") {
  for (const int number : {-1, 7, 256}) {
    CHECK_THROWS_WITH(read_like(Exclusion{}, blob_of(number)),
                      "is corrupt: a record cannot be read");
  }
}

TEST_CASE("scrambled bytes give a value or a Trouble, in either format") {
  std::mt19937 random(1);
  int refused = 0;
  samples::for_each(Age::GpuHistory, [&](const std::string& name, const auto& sample) {
    for (const std::string& whole : {kept_blob(name, "1c"), blob_of(sample)}) {
      for (int round = 0; round < 100; ++round) {
        std::string blob = whole;
        blob[random() % blob.size()] = static_cast<char>(random());
        try {
          const std::string again = blob_of(read_like(sample, blob));
          CHECK(blob_of(read_like(sample, again)) == again);
        } catch (const Trouble&) {
          ++refused;
        }
      }
    }
  });
  CHECK(refused > 100);
}

}  // namespace
}  // namespace bidgate::journal
