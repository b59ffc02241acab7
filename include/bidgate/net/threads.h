#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "bidgate/net/loop.h"

namespace bidgate::net {

enum class Priority : std::uint8_t {
  Normal,
  Low,  // Gives way to the other threads when the CPUs are busy.
};

// A Loop with a thread of its own. Make what belongs to the loop, call start(), and call stop()
// before destroying those things.
class LoopThread {
 public:
  explicit LoopThread(std::string name, Priority priority = Priority::Normal);
  ~LoopThread();

  Loop& loop();
  void start();
  // Waits for the running callback. Those still queued are dropped.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A thread that works through a bounded queue of slow jobs, in order.
class Worker {
 public:
  Worker(std::string name, std::size_t max_queued, Priority priority = Priority::Low);
  ~Worker();

  // From any thread. False if the queue is full or the worker has stopped. A job that is taken
  // is also destroyed on the worker's thread.
  bool submit(Task job);
  // Waits for the running job. Those still queued are dropped.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::net
