#include "bidgate/planner/catalog.h"
#include "bidgate/planner/workload.h"
#include "bidgate/reports/order_file.h"
#include "bidgate/reports/workload.h"
#include "support/builders.h"
#include "targets.h"

namespace bidgate::fuzz {

void catalog(std::string_view input) {
  for (const planner::NodeType& type : planner::parse_catalog(input)) {
    require(Resources{}.fits_in(type.allocatable), "no overhead leaves less than nothing");
  }
}

void manifests(std::string_view input) {
  planner::Needs needs;
  reports::read_needs("file", input, {}, needs);
  Resources sum;
  for (const planner::DaemonSet& one : needs.daemon_sets) sum += replica_request(one.pod, {});
  require(Resources{}.fits_in(sum), "a sum of requests never wraps");
}

void order_list(std::string_view input) {
  using namespace testing;
  reports::OrderRun run(std::make_shared<policy::Settings>(shipped_settings()),
                        {cpu_node("c1", 16), gpu_node("g1", 32, 2)});
  Duration end{};
  reports::OrderLines lines([&](const reports::ListedOrder& listed) {
    require(end <= listed.at && listed.at <= reports::kLongestListedTime, "time never falls");
    end = listed.at;
    if (!listed.order.services.empty()) run.take(listed);
  });
  lines.read(input.substr(0, input.size() / 2));
  lines.read(input.substr(input.size() / 2));
  lines.finish();
  const reports::Results results = run.finish(end);
  require(results.gpus_leased.at_end <= 2 && results.cpus_leased.at_end <= 48,
          "no more is leased than there is");
}

}  // namespace bidgate::fuzz
