#include "bidgate/daemon/features.h"

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

Features::Features(Context& context) : context_(context) {
  try {
#define BIDGATE_START(start) started_.push_back(start(context));
    BIDGATE_FEATURES(BIDGATE_START)
#undef BIDGATE_START
  } catch (...) {
    stop();
    throw;
  }
}

void Features::stop() {
  context_.stop_workers();
  while (!started_.empty()) started_.pop_back();
}

}  // namespace bidgate::daemon
