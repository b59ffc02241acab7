#pragma once

#include <functional>
#include <memory>

#include "bidgate/model/time.h"

namespace bidgate::net {

using Task = std::function<void()>;

// A way into a Loop from any thread. It may outlive the Loop, and then drops what it is given.
class Mailbox {
 public:
  void post(Task task) const;

 private:
  friend class Loop;
  struct Slot;
  std::shared_ptr<Slot> slot_;
};

// Runs callbacks, one at a time, on the thread that calls run(). Timers, servers and clients
// belong to a Loop. While it runs, only its thread may touch them, and they must not outlive it.
class Loop {
 public:
  Loop();
  ~Loop();

  // Returns after stop(), even if there is nothing to do until then. It can be run again.
  void run();

  // These are for any thread. Tasks run in the order posted, and never inside post().
  void stop();
  void post(Task task);
  Mailbox mailbox() const { return mailbox_; }

  // Calls `handler` on this loop each time that the process gets the signal.
  void on_signal(int signal, Task handler);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
  Mailbox mailbox_;
};

// Counts monotonic time. Once it is set again, cancelled or destroyed, its task is not called.
// The task itself may do any of those.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer() { cancel(); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void after(Duration delay, Task task);
  // The first call is one period from now.
  void every(Duration period, Task task);
  void cancel();
  bool pending() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace bidgate::net
