#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <utility>

namespace bidgate::daemon {

// A bounded queue in which clients take turns. One client may fill it while nobody else wants a
// place, and keeps nobody out by doing so.
template <typename Job>
class FairQueue {
 public:
  explicit FairQueue(std::size_t capacity) : capacity_(capacity) {}

  // If there is no room, gives back the newest job of the client that has the most.
  std::optional<Job> push(const std::string& client, Job job) {
    auto own = std::ranges::find(lines_, client, &Line::client);
    if (own == lines_.end()) own = lines_.insert(lines_.end(), Line{client, {}});
    own->jobs.push_back(std::move(job));
    if (++size_ <= capacity_) return std::nullopt;

    auto longest = std::ranges::max_element(lines_, {}, &Line::size);
    if (longest->size() == own->size()) longest = own;
    std::optional<Job> refused = std::move(longest->jobs.back());
    longest->jobs.pop_back();
    if (longest->jobs.empty()) lines_.erase(longest);
    --size_;
    return refused;
  }

  // The oldest job of the client whose turn it is.
  std::optional<Job> pop() {
    if (lines_.empty()) return std::nullopt;
    std::optional<Job> job = std::move(lines_.front().jobs.front());
    lines_.front().jobs.pop_front();
    lines_.splice(lines_.end(), lines_, lines_.begin());
    if (lines_.back().jobs.empty()) lines_.pop_back();
    --size_;
    return job;
  }

 private:
  struct Line {
    std::string client;
    std::deque<Job> jobs;

    std::size_t size() const { return jobs.size(); }
  };

  std::size_t capacity_;
  std::size_t size_ = 0;
  std::list<Line> lines_;  // None is empty.
};

}  // namespace bidgate::daemon
