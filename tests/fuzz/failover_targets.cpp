#include "bidgate/cluster/cluster.h"
#include "bidgate/journal/packed_state.h"
#include "bidgate/kube/turn.h"
#include "support/builders.h"
#include "targets.h"

namespace bidgate::fuzz {

void turn(std::string_view input) {
  const kube::Turn read = kube::parse_turn(input);
  require(must([&] { return kube::parse_turn(turn_patch(read)); }).state == read.state,
          "a renewal keeps the open bids");
}

// A first byte of 0 says that the rest is not compressed, so mutations reach every field.
void saved_state(std::string_view input) {
  const cluster::SavedState state = journal::unpack_state(input);
  must([&] { return journal::unpack_state(journal::pack_state(state, 180 << 10)); });
  cluster::Cluster cluster(std::make_shared<policy::Settings>(testing::cautious_settings()), {});
  cluster.restore(state);
  must([&] { return cluster.view(Time{std::chrono::hours(1)}); });
}

}  // namespace bidgate::fuzz
