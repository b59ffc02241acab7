#pragma once

#include <functional>

#include "api_caller.h"
#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Tells whether this copy's node is Ready. When a kubelet dies, its pods leave the Service but run
// on, and one that kept the turn would keep every order from the others.
class OwnNode {
 public:
  // A node that cannot be read counts as Ready, since the Lease alone keeps bids safe.
  OwnNode(Context& context, std::function<void(bool ready)> tell);

 private:
  void look();

  const std::string path_;
  const Duration period_;
  const std::function<void(bool)> tell_;
  bool was_ready_ = true;
  net::Timer timer_;
  ApiCaller api_;
};

}  // namespace bidgate::daemon
