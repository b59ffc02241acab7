#pragma once

#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/journal/recorder.h"
#include "bidgate/journal/story_store.h"
#include "cluster_file.h"

namespace bidgate::bench {

// The production Cluster, with its journal and its stories, on a clock that the caller moves.
class HistoryRecording {
 public:
  HistoryRecording(const config::Config& config, const FinalCluster& cluster,
                   ChainPosition position);

  void pass_to(Time time);
  policy::Decision bid(const Order& order);
  // For each service, the node of its first replica, or "" if none has room.
  std::vector<std::string> nodes_of(const Order& order, const policy::Placement& placement);
  void start(const Tenancy& tenancy);
  void end(const Tenancy& tenancy);
  void keep(OrderStory story) { stories_.push_back(std::move(story)); }
  // Throws if an order was not recorded.
  void finish();

 private:
  void apply(const cluster::Event& event);
  void tell_outcomes();
  void write(std::int64_t most_waiting);

  ChainPosition position_;
  Time now_;
  Time written_;
  std::int64_t orders_ = 0;
  cluster::Cluster cluster_;
  journal::Recorder recorder_;
  std::shared_ptr<journal::StoryStore> store_;
  std::vector<OrderStory> stories_;
};

}  // namespace bidgate::bench
