#include "failover.h"

#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/model/input_error.h"

namespace bidgate::daemon {

Failover::Failover(Context& context) {
  const Copy& copy = context.copy();
  if (copy.standby && (!context.config().failover || copy.pod.empty())) {
    throw InputError("--standby needs --pod, and failover.lease in the config");
  }
  if (!context.config().failover) return;
  log::info("waiting for the turn to bid");
  if (copy.standby) label_.emplace(context);
  turn_.emplace(context, [this, &context] {
    if (label_) label_->set(!waiting() && !must_leave());
    context.loop().stop();
  });
  if (!copy.node.empty())
    node_.emplace(context, [this](bool ready) { turn_->set_reachable(ready); });
  context.why_silent = [this] { return turn_->why_silent(); };
}

std::optional<net::Response> Failover::answer_while_waiting(const net::Request& request) const {
  if (!waiting()) return std::nullopt;
  if (request.path == "/livez") return net::text_response("ok\n");
  // No metrics, so that the alert for no bidgate still fires, and none for a failed scrape.
  if (request.path == "/metrics") return net::text_response("");
  return net::problem(503, turn_->why_silent());
}

void Failover::leave() {
  if (turn_) turn_->give_up();
}

}  // namespace bidgate::daemon
