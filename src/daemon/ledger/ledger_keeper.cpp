#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_ledger(Context& /*context*/) {
  return nullptr;
}

}  // namespace bidgate::daemon
