#pragma once

#include "api_caller.h"
#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Puts a standby's pod in the Service while it has the turn, by the label that the Service selects.
// Readiness would not do, since Helm waits for every pod to be ready.
class ServingLabel {
 public:
  // The pod may still have the label from before a crash, so it starts by taking it off.
  explicit ServingLabel(Context& context);

  void set(bool serving);

 private:
  void patch();

  const std::string path_;
  bool serving_ = false;
  bool patching_ = false;
  std::string error_;
  net::Timer retry_;
  ApiCaller api_;
};

}  // namespace bidgate::daemon
