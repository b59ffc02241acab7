#pragma once

#include <chrono>

#include "bidgate/model/time.h"

namespace bidgate::kube {

// Whether a watch has reached the present. One that resumes after a gap first replays what was
// missed, and nothing marks those events as old, so their arrival must not make the view fresh.
// The replay comes back to back. It is over at a bookmark or a pause, or, on a cluster too busy for
// either, once the reader has kept pace for longer than a replay can take.
class CatchUp {
 public:
  static constexpr Duration kPause = std::chrono::milliseconds(500);

  bool done() const { return done_; }
  void finish() { done_ = true; }

  // Events were missed, or are waiting unread.
  void fall_behind() {
    done_ = false;
    kept_pace_ = {};
  }

  // The stream is open, and all that it has brought is dealt with.
  void wait_from(Time now) { waiting_since_ = now; }

  // Bytes or a clean end arrived. A wait in the middle of an event is the network's, so no pause.
  // Says whether there was a pause.
  bool heard(Time now, bool between_events, Duration longest_replay) {
    const Duration waited = now - waiting_since_;
    const bool paused = between_events && waited >= kPause;
    if (between_events || waited < kPause) kept_pace_ += waited;
    done_ = done_ || paused || kept_pace_ >= longest_replay;
    waiting_since_ = now;
    return paused;
  }

 private:
  bool done_ = false;
  Time waiting_since_;
  Duration kept_pace_{};
};

}  // namespace bidgate::kube
