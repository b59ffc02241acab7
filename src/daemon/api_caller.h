#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bidgate/kube/api_client.h"
#include "bidgate/net/threads.h"

namespace bidgate::daemon {

// Calls the API server for the state thread, which may not wait for the disk. A call replaces the
// one under way, and `done` runs on `home`. Credentials that cannot be read are a failed call.
class ApiCaller {
 public:
  using Done = std::function<void(const net::Fetched&)>;

  ApiCaller(std::string name, net::Loop& home, std::string kubeconfig);
  ~ApiCaller() { thread_.stop(); }

  void get(std::string target, Done done);
  // The body is made on the caller's own thread.
  void merge_patch(std::string target, std::function<std::string()> body, Done done);

 private:
  using Answer = std::function<void(net::Fetched)>;
  void call(std::function<net::Call(kube::ApiClient&, Answer)> send, Done done);

  net::Loop& home_;
  const std::string kubeconfig_;
  net::LoopThread thread_;
  std::optional<kube::ApiClient> api_;  // These two belong to that thread.
  net::Call call_;
};

// Why a call about that `object`, such as "pod", failed. Empty if it did not.
std::string error_of(const net::Fetched& answer, std::string_view object);

}  // namespace bidgate::daemon
