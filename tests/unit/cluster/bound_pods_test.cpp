#include "bidgate/cluster/bound_pods.h"

#include <algorithm>
#include <map>
#include <random>

#include "support/catch.h"

namespace bidgate::cluster {
namespace {

TEST_CASE("packed pods agree with a map, after any adds and erasures") {
  std::mt19937_64 random(1);
  const auto amount = [&] {
    const std::uint64_t shift = 1 + random() % 63;
    return static_cast<std::int64_t>(random() >> shift);
  };
  BoundPods pods;
  std::map<std::pair<std::string, std::string>, Pod> expected;
  for (int step = 0; step < 5000; ++step) {
    const std::string name_space(random() % 3 * 100, 'n');
    const std::string name = std::to_string(random() % 500);
    const auto known = expected.find({name_space, name});
    if (known != expected.end()) {
      REQUIRE(pods.find(name_space, name) == known->second);
      expected.erase(known);
    } else {
      REQUIRE_FALSE(pods.find(name_space, name));
    }
    pods.erase(name_space, name);
    if (step % 3 == 0) continue;
    Pod pod{name_space,
            name,
            std::string(random() % 254, '\xff'),
            {amount(), amount(), amount(), amount(), 1},
            amount(),
            random() % 2 == 0,
            random() % 2 == 0,
            random() % 2 == 0};
    if (pod.lease) {
      pod.service = static_cast<std::uint32_t>(amount());
      pod.revision = static_cast<std::uint32_t>(amount());
      pod.unordered = {-amount(), amount(), amount()};
      if (random() % 2 == 0) pod.grace_seconds = amount();
      pod.amd_gpus = amount();
      if (random() % 2 == 0) pod.interconnect_group = static_cast<std::uint32_t>(amount());
      if (random() % 4 == 0) pod.extended = {{"a/b", amount() / 2 + 1}, {"c/d", 128}};
    }
    pods.add(pod);
    expected[{name_space, name}] = pod;
  }
  CHECK(pods.size() == expected.size());
  for (const std::size_t length : {0, 100, 150, 200}) {
    const std::string name_space(length, 'n');
    std::ptrdiff_t visits = 0;
    pods.for_each_in(name_space, [&](const Pod& /*pod*/) { ++visits; });
    CHECK(visits == std::ranges::count(expected, name_space,
                                       [](const auto& entry) { return entry.first.first; }));
  }
  pods.for_each([&](const Pod& pod) {
    REQUIRE(pod == expected.at({pod.namespace_name, pod.name}));
    expected.erase({pod.namespace_name, pod.name});
  });
  CHECK(expected.empty());
}

TEST_CASE("packed pods can be emptied and filled again, whatever their names") {
  std::vector<Pod> all{{"", "", "n"}, {"a", "bc", "n"}, {"ab", "c", "m"}};
  for (std::size_t length = 1; length < 5000; length += 97) {
    all.push_back({"x", std::string(length, 'y'), std::to_string(length)});
    all.push_back({std::string(length, '\0'), "z", "n"});
  }
  BoundPods pods;
  for (int round = 0; round < 2; ++round) {
    for (const Pod& pod : all) pods.add(pod);
    for (const Pod& pod : all) {
      REQUIRE(pods.find(pod.namespace_name, pod.name) == pod);
      pods.erase(pod.namespace_name, pod.name);
      REQUIRE_FALSE(pods.find(pod.namespace_name, pod.name));
    }
    CHECK(pods.size() == 0);
    std::ranges::reverse(all);
  }
}

}  // namespace
}  // namespace bidgate::cluster
