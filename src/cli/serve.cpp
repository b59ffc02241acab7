#include "bidgate/daemon/daemon.h"
#include "flags.h"

namespace bidgate::cli {
namespace {

int run_serve(const std::string& config) {
  daemon::serve(config);
  return 0;
}

}  // namespace

void add_serve(Commands& commands) {
  auto [command, config] = commands.add("serve", "Run the daemon", run_serve);
  command.add_option("-c,--config", config, "The config file")->required();
}

}  // namespace bidgate::cli
