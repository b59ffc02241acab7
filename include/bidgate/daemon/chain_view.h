#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/model/chain.h"

namespace bidgate::journal {
class StoryStore;
}

namespace bidgate::daemon {

// What the chain's follower offers to reports.
struct ChainView {
  // Null while the chain is not followed. Read it on a worker.
  std::shared_ptr<const journal::StoryStore> stories;
  // Why the newest orders may be missing, or empty.
  std::string lag;

  // Asks the RPC node about a deployment that has no story. `done` runs once, on any thread, within
  // seconds. Its stories have no times, rivals or winner, and `problem` is empty unless that
  // failed.
  using LookedUp = std::function<void(std::vector<OrderStory> found, std::string problem)>;
  std::function<void(const std::string& owner, std::uint64_t dseq, LookedUp done)> look_up;
};

}  // namespace bidgate::daemon
