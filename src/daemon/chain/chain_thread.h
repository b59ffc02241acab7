#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bidgate/chain/follower.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/chain_view.h"
#include "bidgate/daemon/live_cluster.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/model/input_error.h"
#include "bidgate/net/threads.h"

namespace bidgate::chain {
class LookUp;
}

namespace bidgate::daemon {

// What the chain's thread tells the state thread, a few times a second.
struct ChainReport {
  chain::Progress progress;
  std::string store_problem;
  std::shared_ptr<const journal::StoryStore> stories;
  std::map<chain::Request::Kind, std::int64_t> requests;
  std::vector<cluster::BidNews> news;
  bool wants_view = false;
};

// Runs the follower and writes its stories. Its public functions are for the state thread, and
// never wait.
class ChainThread {
 public:
  // These run on the chain's thread.
  struct Listeners {
    std::function<void(ChainReport)> report;
    std::function<void(const OwnLeaseNews&)> leases_read;
    chain::UnsettledLeases unsettled_leases;
  };

  ChainThread(const Clock& clock, bool standby, Listeners listeners);
  // Saves what is left.
  ~ChainThread();

  // With no chain in it, this stops following.
  void configure(std::shared_ptr<const config::Config> config);
  void set_sources(const policy::Sources& sources);
  void called(HookCall call);
  void note_silence(Time now);
  void explain_with(std::shared_ptr<const ViewCopy> view);
  void look_up(const std::string& owner, std::uint64_t dseq, ChainView::LookedUp done);

  // For reports, until the first ChainReport.
  std::shared_ptr<const journal::StoryStore> first_stories() const { return in_memory_; }

 private:
  struct Following;

  ChainPosition position_to_resume() const;
  void keep_in_memory(const InputError& why);
  void follow_into_file();
  void restart();
  void tick();
  void step();
  void take_calls();
  std::optional<Decimal> usd_per_coin(const std::string& denom) const;
  void tell_of_leases();
  void save();
  void report();
  void continue_look_up(const std::shared_ptr<chain::LookUp>& search,
                        const std::shared_ptr<ChainView::LookedUp>& done);

  Clock clock_;
  bool standby_;
  Listeners listeners_;
  const std::shared_ptr<journal::StoryStore> in_memory_;

  // Calls wait here for the next step, since waking this thread would cost each bid time.
  std::mutex calls_mutex_;
  std::vector<HookCall> calls_;

  net::LoopThread thread_{"chain", net::Priority::Low};
  // The rest belongs to that thread.
  net::Timer timer_{thread_.loop()};
  std::shared_ptr<const config::Config> config_;
  policy::Sources sources_;
  std::shared_ptr<journal::StoryStore> file_;
  std::shared_ptr<journal::StoryStore> store_ = in_memory_;  // Or the file.
  std::string store_problem_;
  Time tried_file_;
  Time saved_;
  std::map<chain::Request::Kind, std::int64_t> requests_;
  std::unique_ptr<Following> following_;
};

}  // namespace bidgate::daemon
