#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>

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
  explicit LoopThread(std::string name, Priority priority = Priority::Normal)
      : name_(std::move(name)), priority_(priority) {}
  ~LoopThread() { stop(); }

  Loop& loop() { return loop_; }
  void start();
  // Waits for the running callback. Those still queued are dropped.
  void stop();

 private:
  std::string name_;
  Priority priority_;
  Loop loop_;
  std::thread thread_;
};

// A thread that works through a bounded queue of slow jobs, in order.
class Worker {
 public:
  Worker(std::string name, std::size_t max_queued, Priority priority = Priority::Low);

  // From any thread. False if the queue is full or the worker has stopped. A job that is taken
  // is also destroyed on the worker's thread.
  bool submit(Task job);
  // Waits for the running job. Those still queued are dropped.
  void stop();

 private:
  std::atomic<std::ptrdiff_t> places_;  // Left in the queue.
  std::atomic<bool> stopped_ = false;
  LoopThread thread_;
};

}  // namespace bidgate::net
