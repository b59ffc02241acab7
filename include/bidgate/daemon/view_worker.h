#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "bidgate/daemon/fair_queue.h"
#include "bidgate/daemon/live_cluster.h"
#include "bidgate/net/server.h"
#include "bidgate/net/threads.h"

namespace bidgate::daemon {

// Answers requests from a copy of the view, on a thread of its own. The copy is taken when a
// request's turn comes, so one that waits costs the state thread nothing, and keeps no copy alive.
//
//   listener's loop: queue ─► state thread: copy ─► worker: answer
class ViewWorker {
 public:
  // Work that returns nothing has seen to the answer itself.
  using Work = std::function<std::optional<net::Response>(const ViewCopy&)>;

  // A larger cluster costs more to copy, so its copy may be older: `max_age_per_node` for each.
  ViewWorker(std::string name, net::Loop& listener, net::Loop& state, LiveCluster& live_cluster,
             Duration max_age_per_node = {});

  // On the listener's loop. Clients take turns. With a full queue it returns false, and the client
  // that has the most requests there has had a 503 with the words in `busy`.
  bool answer(const std::string& client, const net::Responder& respond, Work work,
              std::string_view busy = "too many reports are waiting");
  void stop() { worker_.stop(); }

 private:
  struct Job {
    net::Responder respond;
    Work work;
  };

  void start_next();

  net::Loop& listener_;
  net::Loop& state_;
  LiveCluster& live_cluster_;
  const Duration max_age_per_node_;
  FairQueue<Job> queue_;
  bool working_ = false;
  net::Worker worker_;
};

}  // namespace bidgate::daemon
