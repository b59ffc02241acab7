#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/cluster/events.h"
#include "bidgate/kube/credentials.h"
#include "bidgate/kube/reflector.h"
#include "bidgate/net/loop.h"

namespace bidgate::kube {

struct Update {
  cluster::Kind kind = cluster::Kind::Nodes;
  std::vector<cluster::Event> events;
  std::vector<std::string> warnings;
  ReflectorStatus status;
  std::string credentials_error;  // Why they could not be read again. Mostly empty.
};

// Follows nodes, namespaces and pods on a thread of its own, until it is destroyed.
class Watcher {
 public:
  // Both are called on that thread.
  struct Host {
    std::function<Time()> now;
    // Call `done`, from any thread, once the update is applied. While too many events are not,
    // nothing more is read, so a burst neither fills memory nor queues up in front of the bids.
    std::function<void(Update update, net::Task done)> deliver;
  };

  // Throws InputError if the credentials cannot be read or used.
  Watcher(CredentialSource source, Duration max_staleness, Host host);
  ~Watcher();

  void set_max_staleness(Duration max_staleness);
  // "https://host:port", as it was at the start.
  const std::string& server() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::kube
