#include "bidgate/daemon/live_cluster.h"

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("An order that waits for a status leaves no hold behind") {
  using namespace cluster;
  const policy::Mode mode = GENERATE(policy::Mode::Enforce, policy::Mode::Observe);
  daemon::LiveCluster live_cluster(
      {}, std::make_shared<const policy::Settings>(policy::Settings{mode}), {});
  live_cluster.apply(NodesListed{{cpu_node("c", 10)}});
  live_cluster.apply(LeasesListed{std::make_shared<LeaseTable>()});
  live_cluster.apply(PodsListed{std::make_shared<PodTable>()});
  for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods}) {
    live_cluster.apply(Fresh{kind, Time::max()});
  }

  CHECK(live_cluster.bid_unless_held_out(order_of({cpu_service(6)}, "first"), {}));
  CHECK_FALSE(live_cluster.bid_unless_held_out(order_of({cpu_service(6)}, "second"), {}));
  CHECK(live_cluster.cluster().saved_state().holds.size() == 1);
  CHECK(live_cluster.bid_unless_held_out(order_of({cpu_service(4)}, "third"), {}));
}

}  // namespace bidgate::testing
