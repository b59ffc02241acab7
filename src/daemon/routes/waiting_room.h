#pragma once

#include <functional>
#include <list>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

// Orders that came before what they need, after a start. They hold no room while they wait.
class WaitingRoom {
 public:
  struct Waiter {
    Time deadline;
    std::function<bool()> has_left;
    net::Task try_again;  // Once an awaited source has answered, or the rules have changed.
    net::Task give_up;
  };

  explicit WaitingRoom(Context& context) : context_(context), timer_(context.loop()) {}
  ~WaitingRoom();
  WaitingRoom(const WaitingRoom&) = delete;
  WaitingRoom& operator=(const WaitingRoom&) = delete;

  // Calls one of its two tasks: give_up at once, if the room is full.
  void add(Waiter waiter);

 private:
  struct Entry {
    Waiter waiter;
    Awaited awaited;  // When it came in.
    std::shared_ptr<const policy::Settings> settings;
  };

  void look_round();

  Context& context_;
  std::list<Entry> entries_;  // Oldest first.
  net::Timer timer_;
};

}  // namespace bidgate::daemon
