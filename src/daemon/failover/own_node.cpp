#include "own_node.h"

#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/kube/objects.h"
#include "bidgate/kube/paths.h"
#include "bidgate/model/input_error.h"

namespace bidgate::daemon {
namespace {

bool says_not_ready(const net::Fetched& answer) try {
  return answer.ok() &&
         kube::read_node(text::parse_json(answer.response.body)).exclusion == Exclusion::NotReady;
} catch (const InputError&) {
  return false;
}

}  // namespace

OwnNode::OwnNode(Context& context, std::function<void(bool)> tell)
    : path_(kube::path_of("v1", "nodes", "", context.copy().node)),
      period_(kube::renewal_period(context.config().failover->takeover_after)),
      tell_(std::move(tell)),
      timer_(context.loop()),
      api_("own node", context.loop(), context.config().cluster.kubeconfig) {
  look();
}

void OwnNode::look() {
  api_.get(path_, [this](const net::Fetched& answer) {
    timer_.after(period_, [this] { look(); });
    const bool ready = !says_not_ready(answer);
    if (ready && !was_ready_) log::info("this copy's node no longer keeps it from bidding");
    if (!ready && was_ready_) log::warn("this copy's node is not Ready, so no order reaches it");
    was_ready_ = ready;
    tell_(ready);
  });
}

}  // namespace bidgate::daemon
