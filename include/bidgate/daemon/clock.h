#pragma once

#include "bidgate/model/time.h"

namespace bidgate::daemon {

// Starts at the wall clock's time, and then only counts: setting the system's clock neither
// expires holds nor freshens a stale view. Copies agree, and any thread may read one.
class Clock {
 public:
  Clock();

  Time now() const;

 private:
  Time boot_;
};

}  // namespace bidgate::daemon
