#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// A thread for reports that can take seconds. Whatever their work throws becomes a 503.
class ReportWorker {
 public:
  ReportWorker(std::string name, Context& context);
  ~ReportWorker();

  // A slow answer is given again, for some time, to requests with the same `reuse_as`.
  void answer(const net::Responder& respond, std::function<net::Response()> work,
              std::string reuse_as = {});
  // For work that answers no request. False if too much is waiting.
  bool submit(net::Task work);

  // The rest is for the work, and throws once the daemon is stopping.
  void stop_if_asked() const;
  // The same, as a journal::Progress.
  std::function<void(double)> progress() const;
  // Waits for the state thread to run `ask`, which must be quick.
  void on_state_thread(const net::Task& ask) const;
  std::shared_ptr<const ViewCopy> view() const;
  // The state thread hands them over a few at a time, so they are not all of one moment. Given a
  // test, it hands over only those with no pods, a pod that is stopping, or a pod whose node
  // passes. The node of a pod that has none is "".
  EachRunningLease running_leases(NodeTest wanted = {}) const;

 private:
  struct Kept {
    net::Response response;
    Time until;
  };

  net::Response made_or_kept(const std::function<net::Response()>& work, const std::string& key);

  Context& context_;
  std::atomic<bool> stopping_ = false;
  std::map<std::string, Kept> kept_;  // The worker's own.
  net::Worker worker_;
};

}  // namespace bidgate::daemon
