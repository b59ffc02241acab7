#include "bidgate/journal/packed_state.h"

#include <random>

#include "bidgate/model/input_error.h"
#include "support/catch.h"

namespace bidgate::journal {
namespace {

// Every other hold has ended, and the owners do not compress.
cluster::SavedState state_with_holds(cluster::HoldId count) {
  std::mt19937_64 random(count);
  cluster::SavedState state{.last_hold = count};
  for (cluster::HoldId id = 1; id <= count; ++id) {
    Order order{.services = {{.cpu_millis = 1000, .memory_bytes = kGibibyte, .count = 1}}};
    order.owner = std::to_string(random()) + std::to_string(random());
    state.holds.push_back(
        {.id = id,
         .order = order,
         .spots = {{0, "node", 1}},
         .standing = id % 2 == 0 ? cluster::Standing::Live : cluster::Standing::Dropped});
  }
  return state;
}

TEST_CASE("a packed state comes back whole if it fits") {
  const cluster::SavedState state = state_with_holds(2000);
  CHECK(unpack_state(pack_state(state, 180 << 10)) == state);
}

TEST_CASE("a state that is too large keeps its newest open bids") {
  const std::string packed = pack_state(state_with_holds(2000), 20'000);
  CHECK(packed.size() <= 20'000);
  const cluster::SavedState kept = unpack_state(packed);
  REQUIRE(kept.holds.size() >= 250);
  CHECK(kept.holds.back().id == 2000);
  CHECK(kept.last_hold == 2000);
  for (const auto& hold : kept.holds) REQUIRE(hold.standing == cluster::Standing::Live);
}

TEST_CASE("a packed state that is cut short is refused") {
  const std::string packed = pack_state(state_with_holds(10), 1000);
  CHECK_THROWS_AS(unpack_state(packed.substr(0, packed.size() / 2)), InputError);
}

}  // namespace
}  // namespace bidgate::journal
