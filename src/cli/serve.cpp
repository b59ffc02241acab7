#include <fmt/core.h>

#include <random>

#include "bidgate/daemon/daemon.h"
#include "flags.h"

namespace bidgate::cli {
namespace {

struct ServeOptions {
  std::string config;
  std::string pod;
  std::string node;
  std::string pod_uid = fmt::format("{:08x}", std::random_device()());
  bool standby = false;
};

int run_serve(const ServeOptions& options) {
  const std::string id = options.pod + (options.pod.empty() ? "" : "_") + options.pod_uid;
  daemon::serve(options.config, {options.pod, options.node, id, options.standby});
  return 0;
}

}  // namespace

void add_serve(Commands& commands) {
  auto [command, options] = commands.add("serve", "Run the daemon", run_serve);
  command.add_option("-c,--config", options.config, "The config file")->required();
  command.add_flag("--standby", options.standby, "Bid only while the main copy cannot");
  command.add_option("--pod", options.pod, "This copy's pod")->envname("BIDGATE_POD");
  command.add_option("--node", options.node, "Its node, which must be Ready for it to bid")
      ->envname("BIDGATE_NODE");
  command.add_option("--pod-uid", options.pod_uid, "Lets it keep its turn through a crash")
      ->envname("BIDGATE_POD_UID");
}

}  // namespace bidgate::cli
