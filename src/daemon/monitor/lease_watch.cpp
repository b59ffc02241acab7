#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_lease_watch(Context& /*context*/) {
  return nullptr;
}

}  // namespace bidgate::daemon
