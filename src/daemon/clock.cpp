#include "bidgate/daemon/clock.h"

#include <ctime>

namespace bidgate::daemon {
namespace {

// Unlike steady_clock, this counts the time that a machine was suspended, when its view aged too.
Duration since_boot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::duration_cast<Duration>(std::chrono::seconds(time.tv_sec) +
                                              std::chrono::nanoseconds(time.tv_nsec));
}

}  // namespace

Clock::Clock()
    : boot_(std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()) -
            since_boot()) {}

Time Clock::now() const {
  return boot_ + since_boot();
}

}  // namespace bidgate::daemon
