#include "bidgate/reports/demand.h"

#include <algorithm>

#include "recording.h"

namespace bidgate::testing {
namespace {

TEST_CASE("a histogram runs from its first used bucket to its last, and prices round up") {
  const Folder folder;
  {
    Recording recording(folder.journal(), "pricing: {usd_per_month: {cpu: 1.3, memory: 0}}");
    recording.sync({cpu_node("c1", 256)});
    recording.bid(order_of({cpu_service(100, 2)}, "akash1a"));
    recording.bid(order_of({cpu_service(257)}, "akash1b"));
  }
  const api::Demand demand =
      reports::report_demand(journal::Journal(folder.journal()), Time::min());
  CHECK((demand.orders == 2 && demand.bids == 1 && demand.declined == 1));
  const std::string json = api::to_json(demand);
  CHECK_THAT(json, ContainsSubstring(R"("buckets":[{"label":"<=128","up_to":128000,"asked":2,)"));
  CHECK_THAT(json, ContainsSubstring(R"({"label":"<=256","up_to":256000,"asked":0,)"));
  CHECK_THAT(json, ContainsSubstring(R"({"label":">256","up_to":null,"asked":1,)"));
  CHECK_THAT(json, ContainsSubstring(R"([{"label":"0","up_to":0,"asked":3,"leased":0,)"
                                     R"("declined_checks":0}])"));
  CHECK_THAT(json, ContainsSubstring(R"("title":"CPU per GPU","buckets":[])"));
  CHECK_THAT(json, ContainsSubstring(R"([{"up_to_usd_per_month":"1.50","bids":1,"won":0}])"));
}

TEST_CASE("a stretch has the mean of its samples, with GPUs in hundredths") {
  const Folder folder;
  {
    Recording recording(folder.journal(), "mode: enforce");
    recording.sync({gpu_node("g1", 16, 1)});
    // Three samples to a stretch, of which one has the GPU leased.
    for (int stretch = 0; stretch < 48; ++stretch) {
      const std::string name = "lease" + std::to_string(stretch);
      recording.lease(name, order_of({gpu_service(1, 3)}, "akash1a"));
      recording.pass(1h);
      recording.end_lease(name);
      recording.pass(1h);
      recording.pass(1h);
    }
  }
  const api::Demand demand =
      reports::report_demand(journal::Journal(folder.journal()), Time::min());
  const api::UsePoint& point = demand.node_sizes.at(0).points.at(24);
  CHECK((point.nodes == 1 && point.allocatable.cpu_millis == 16'000));
  CHECK(point.requested.cpu_millis == 1000);
  CHECK(point.requested.gpus == 0.33);
}

}  // namespace
}  // namespace bidgate::testing
