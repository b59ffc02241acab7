#include "bidgate/daemon/gate.h"

#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {

TEST_CASE("An order that waits for a status leaves no hold behind") {
  using namespace cluster;
  const policy::Mode mode = GENERATE(policy::Mode::Enforce, policy::Mode::Observe);
  daemon::Gate gate({}, std::make_shared<const policy::Settings>(policy::Settings{mode}), {});
  gate.apply(NodesListed{{cpu_node("c", 10)}});
  gate.apply(LeasesListed{std::make_shared<LeaseTable>()});
  gate.apply(PodsListed{std::make_shared<PodTable>()});
  for (const Kind kind : {Kind::Nodes, Kind::Namespaces, Kind::Pods}) {
    gate.apply(Fresh{kind, Time::max()});
  }

  CHECK(gate.bid_unless_held_out(order_of({cpu_service(6)}, "first"), {}));
  CHECK_FALSE(gate.bid_unless_held_out(order_of({cpu_service(6)}, "second"), {}));
  CHECK(gate.cluster().memory().holds.size() == 1);
  CHECK(gate.bid_unless_held_out(order_of({cpu_service(4)}, "third"), {}));
}

}  // namespace bidgate::testing
