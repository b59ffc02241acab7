#include "bidgate/planner/plan.h"
#include "support/catch.h"

namespace bidgate::planner {
namespace {

Planner planner_for(const Needs& needs) {
  return {parse_catalog("{max_pods: 100000, node_types: [{name: a, cpu: 64, memory: 1Ti, "
                        "usd_per_hour: 1}]}"),
          needs,
          {},
          {}};
}

DeclinedOrder one_service(std::int64_t cpu_millis, std::int64_t count) {
  return {"order", {{.cpu_millis = cpu_millis, .memory_bytes = 1, .count = count}}};
}

TEST_CASE("a large order stays while it costs at most twice the usual demand") {
  const auto [nodes, left_out] = GENERATE(table<int, int>({{12, 0}, {13, 1}}));
  const Needs needs{.workloads = {{"file", one_service(64'000, 2).services.front()}},
                    .declined = {one_service(64'000, nodes), one_service(32'000, 8)}};
  const Planner planner = planner_for(needs);
  CHECK(planner.orders_left_out() == left_out);
  CHECK(planner.cheapest().usd_per_hour == Decimal{left_out > 0 ? 6 : 18});
}

TEST_CASE("orders that would pass a plan's limit on sizes are left out, and refuse no plan") {
  Needs needs;
  for (std::int64_t size = 1; size <= 20'003; ++size) {
    needs.declined.push_back({"order", {{.cpu_millis = 1, .memory_bytes = size}}});
  }
  needs.unread_orders = 2;
  const Planner planner = planner_for(needs);
  CHECK(planner.orders_left_out() == 5);
  CHECK_THAT(planner.notes().front(), ContainsSubstring("is past a plan's limit"));
}

}  // namespace
}  // namespace bidgate::planner
