#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/journal/recorder.h"
#include "bidgate/model/chain.h"

namespace bidgate::journal {

// Where the stories of that journal's daemon are.
std::string stories_path(const std::string& journal_path);

// The stories of the network's orders, in an SQLite file of their own, so that no flood of orders
// can push the provider's own history out. Reads see the stories of the stored position's network.
// Any thread may call it, and no call holds up another for long. Every failure is an InputError
// that says what is wrong, and names no path.
class StoryStore {
 public:
  // For the daemon. Its first use opens the file, or makes it. An empty path keeps all in memory.
  // `limits` are the journal's, of which this takes a share.
  static std::shared_ptr<StoryStore> for_writing(const std::string& path, JournalLimits limits);
  // Null if there is no such file.
  static std::shared_ptr<const StoryStore> for_reading(const std::string& path);
  ~StoryStore();

  // All or nothing. Each story replaces the one with its id. The oldest go, to keep the limits.
  void write(const ChainPosition& position, const std::vector<OrderStory>& stories, Time now);
  void set_limits(JournalLimits limits);
  // Whether the file was found to be unusable, so that every use fails until it changes.
  bool refused() const;

  ChainPosition position() const;
  std::optional<OrderStory> find(const OrderId& id) const;
  // Oldest first, and of any owner if none is named. Tenants choose their dseq, so one can have
  // any number of orders: only the last kMostOfDeployment that were heard of are given.
  static constexpr std::int64_t kMostOfDeployment = 100;
  std::vector<OrderStory> of_deployment(std::uint64_t dseq, const std::string& owner = {}) const;
  // Those created from then on, oldest first. Memory does not grow with their number.
  void stories(Time since, const std::function<void(const OrderStory&)>& visit) const;
  // The same, until `visit` returns false.
  void stories_while(Time since, const std::function<bool(const OrderStory&)>& visit) const;

 private:
  struct State;
  explicit StoryStore(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::journal
