#include "daemon_sets.h"

#include <fmt/core.h>

#include "node_rules.h"
#include "pod_template.h"

namespace bidgate::reports {

void add_daemon_set(std::string id, const text::Field& pod, bool from_a_pod,
                    planner::Needs& needs) {
  constexpr std::size_t kMaxDaemonSets = 1000;
  std::vector<planner::DaemonSet>& all = needs.daemon_sets;
  if (from_a_pod && std::ranges::count(all, id, &planner::DaemonSet::id) > 0) return;
  std::erase_if(all, [&](const planner::DaemonSet& one) { return one.from_a_pod && one.id == id; });
  if (all.size() == kMaxDaemonSets) {
    pod.fail(fmt::format("a plan is limited to {} DaemonSets", kMaxDaemonSets));
  }

  const text::Field spec = pod["spec"];
  refuse_slips(spec, {"nodeSelector", "affinity"}, {"nodeAffinity"});
  // Tolerations change nothing, since a node that takes leases has no taint.
  all.push_back({std::move(id), read_pod_template(pod, needs),
                 read_node_selector(spec, from_a_pod ? NodeNames::Ignored : NodeNames::Count),
                 from_a_pod});
}

}  // namespace bidgate::reports
