#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bidgate/daemon/context.h"
#include "bidgate/kube/api_client.h"

namespace bidgate::daemon {

// Makes the provider rebuild its inventory, by changing an annotation on provider.refresh_pod:
// Akash's inventory operator sends a new one on any event of any pod on an Akash node.
class ProviderRefresher {
 public:
  explicit ProviderRefresher(Context& context);
  ~ProviderRefresher() { thread_.stop(); }

  // Whether there is a pod to patch, on a live cluster.
  bool enabled() const;
  bool works() const { return health().level == Finding::Level::Ok; }
  // A patch will be sent after this call, at least a second after the last one, until one works.
  void refresh();

 private:
  void send();
  void patch(const std::string& target, const std::string& body);
  void finish(std::string error);
  Finding health() const;

  Context& context_;
  // As for the watches, a reload does not change the cluster.
  const std::string kubeconfig_;
  const bool live_;
  bool wanted_ = false;
  bool resting_ = false;  // A patch is under way, or has only just ended.
  Duration rest_;
  std::string error_;
  std::uint64_t patches_ = 0;
  std::uint64_t failures_ = 0;
  net::Timer timer_;

  net::LoopThread thread_;
  std::optional<kube::ApiClient> api_;  // These two belong to that thread.
  net::Call call_;
};

}  // namespace bidgate::daemon
