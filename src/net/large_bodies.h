#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bidgate/model/time.h"

namespace bidgate::net {

// Keeps the large answers that a server's clients have yet to take within a budget. A body counts
// for as long as a pointer to it lives, and equal bodies count once. For any thread.
class LargeBodies : public std::enable_shared_from_this<LargeBodies> {
 public:
  using Body = std::shared_ptr<const std::string>;

  explicit LargeBodies(std::size_t budget_bytes) : budget_bytes_(budget_bytes) {}

  // While the budget is used up, this waits for at most `max_wait`.
  Body add(std::string text, Duration max_wait);
  // Whether a body is waiting for room, or those that could not wait have doubled the budget.
  bool short_of_room();
  // Ends every wait, now and later.
  void stop_waiting();

 private:
  struct Counted;

  Body find(const std::string& text);

  const std::size_t budget_bytes_;
  std::mutex mutex_;
  std::condition_variable room_made_;
  std::vector<std::weak_ptr<const std::string>> bodies_;
  std::size_t bytes_ = 0;
  int waiting_ = 0;
  bool stopped_ = false;
};

}  // namespace bidgate::net
