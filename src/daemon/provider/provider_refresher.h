#pragma once

#include <cstdint>
#include <string>

#include "api_caller.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Makes the provider rebuild its inventory, by changing an annotation on provider.refresh_pod:
// Akash's inventory operator sends a new one on any event of any pod on an Akash node.
class ProviderRefresher {
 public:
  explicit ProviderRefresher(Context& context);

  // Whether there is a pod to patch, on a live cluster.
  bool enabled() const;
  bool works() const { return health().level == Finding::Level::Ok; }
  // A patch will be sent after this call, at least a second after the last one, until one works.
  void refresh();

 private:
  void send();
  config::ObjectName pod() const;
  void finish(std::string error);
  Finding health() const;

  Context& context_;
  // As for the watches, a reload does not change the cluster.
  const bool live_;
  bool wanted_ = false;
  bool resting_ = false;  // A patch is under way, or has only just ended.
  Duration rest_;
  std::string error_;
  std::uint64_t patches_ = 0;
  std::uint64_t failures_ = 0;
  net::Timer timer_;
  ApiCaller api_;
};

}  // namespace bidgate::daemon
