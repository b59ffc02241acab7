#pragma once

#include <memory>
#include <vector>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Every feature of the daemon, running.
class Features {
 public:
  explicit Features(Context& context);
  ~Features() { stop(); }

 private:
  void stop();

  Context& context_;
  std::vector<std::unique_ptr<Feature>> started_;
};

}  // namespace bidgate::daemon
