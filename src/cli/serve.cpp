#include "bidgate/cli/commands.h"
#include "bidgate/daemon/daemon.h"

namespace bidgate::cli {

int run_serve(const ServeOptions& options) {
  daemon::serve(options.config);
  return 0;
}

}  // namespace bidgate::cli
