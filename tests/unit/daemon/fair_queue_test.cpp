#include "bidgate/daemon/fair_queue.h"

#include <vector>

#include "support/catch.h"

using bidgate::daemon::FairQueue;

namespace {

std::vector<int> drain(FairQueue<int>& queue) {
  std::vector<int> jobs;
  while (const std::optional<int> job = queue.pop()) jobs.push_back(*job);
  return jobs;
}

}  // namespace

TEST_CASE("a client that has filled the queue gives way to another, and they take turns") {
  FairQueue<int> queue(4);
  for (const int job : {1, 2, 3, 4}) CHECK_FALSE(queue.push("flood", job));
  CHECK(queue.push("flood", 5) == 5);
  CHECK(queue.push("other", 10) == 4);
  CHECK(queue.push("other", 20) == 3);
  CHECK(queue.push("other", 30) == 30);
  CHECK(drain(queue) == std::vector{1, 10, 2, 20});
}

TEST_CASE("a queue full of different clients refuses the newcomer, until one is served") {
  FairQueue<int> queue(2);
  CHECK_FALSE(queue.push("a", 1));
  CHECK_FALSE(queue.push("b", 2));
  CHECK(queue.push("c", 3) == 3);
  CHECK(queue.pop() == 1);
  CHECK_FALSE(queue.push("c", 4));
  CHECK(drain(queue) == std::vector{2, 4});
}
