#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_observe_route(Context& /*context*/) {
  return nullptr;
}

}  // namespace bidgate::daemon
