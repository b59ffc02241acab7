#include "bidgate/akash/labels.h"

#include <string>
#include <utility>
#include <vector>

#include "support/catch.h"

namespace bidgate::akash {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// The cards, as "4 a100 80Gi sxm", of labels that are given from the vendor on.
std::vector<std::string> cards_of(Pairs pairs) {
  Labels labels;
  for (auto& [key, value] : pairs) {
    key.insert(0, "akash.network/capabilities.gpu.vendor.");
    labels.push_back({key, value});
  }
  std::vector<std::string> cards;
  for (const auto& [card, count] : hardware_of(labels).cards) {
    cards.push_back(std::to_string(count) + " " + describe(card));
  }
  return cards;
}

TEST_CASE("GPU labels become cards") {
  const std::string a100 = "nvidia.model.a100";
  const std::vector<std::pair<Pairs, std::vector<std::string>>> rows{
      {{{a100 + ".ram.80Gi", "8"}, {a100, "8"}, {a100 + ".interface.SXM", "8"}},
       {"8 a100 80Gi sxm"}},
      {{{"amd.model.MI300X", "2"}}, {"2 mi300x"}},
      {{{a100, "2"}, {"nvidia.model.t4", "1"}}, {"2 a100", "1 t4"}},
      {{{a100, "8"},
        {a100 + ".ram.40Gi", "3"},
        {a100 + ".ram.80Gi", "5"},
        {a100 + ".interface.sxm", "8"}},
       {"3 a100 40Gi sxm", "5 a100 80Gi sxm"}},
      {{{a100, "4"},
        {a100 + ".ram.40Gi", "2"},
        {a100 + ".ram.80Gi", "2"},
        {a100 + ".interface.sxm", "2"},
        {a100 + ".interface.pcie", "2"}},
       {"2 a100 40Gi", "2 a100 80Gi"}},
      {{{a100, "8"}, {a100 + ".ram.80Gi", "6"}}, {"2 a100", "6 a100 80Gi"}},
      {{{a100, "2"}, {a100 + ".ram.80Gi", "8"}}, {"2 a100 80Gi"}},
      {{{a100, "true"}}, {}},
      {{{a100, "0"}, {a100 + ".ram.80Gi", "8"}}, {}},
      {{{"nvidia", "8"}}, {}},
  };
  for (const auto& [labels, cards] : rows) CHECK(cards_of(labels) == cards);
}

TEST_CASE("storage classes are sorted, and need a count") {
  const Hardware hardware = hardware_of({{"akash.network/capabilities.storage.class.beta3", "1"},
                                         {"akash.network/capabilities.storage.class.beta1", "0"},
                                         {"akash.network/capabilities.storage.class.beta2", "1"}});
  CHECK(hardware.storage_classes == std::vector<std::string>{"beta2", "beta3"});
}

TEST_CASE("akash.network=true alone is no lease") {
  const Labels operators{{"akash.network", "true"}};
  CHECK(is_akash_node(operators));
  CHECK_FALSE(is_akash_node({{"akash.network", "false"}}));
  CHECK_FALSE(is_lease_pod(operators));
  CHECK_FALSE(lease_owner(operators));
  CHECK(is_lease_pod({{"akash.network/namespace", "x"}}));
  CHECK(is_lease_pod({{"akash.network/manifest-service", "web"}}));
  CHECK(lease_owner({{"akash.network/lease.id.owner", "akash1a"}}).value_or("") == "akash1a");
}

}  // namespace
}  // namespace bidgate::akash
