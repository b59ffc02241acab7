#include "bidgate/daemon/log.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::daemon::log {
namespace {

constexpr std::size_t kMaxWaitingBytes = std::size_t{512} << 10;
constexpr std::size_t kMaxLineBytes = 4000;
constexpr auto kPauseBetweenWrites = std::chrono::milliseconds(5);
constexpr auto kMaxFlushWait = std::chrono::seconds(1);

// Not through stdio: a thread stuck there would hold a lock that exit() needs.
// Returns what could not be written.
std::string_view write_to_stderr(std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return rest;
}

// Gathers lines for a thread that writes many at once. Waking it for each line would cost as much
// as deciding an order.
class Writer {
 public:
  Writer() {
    std::thread([this] { write_for_ever(); }).detach();
  }

  void add(Level level, std::string_view message) {
    constexpr std::array kLevels{" debug ", " info ", " warning ", " error "};
    const std::lock_guard lock(mutex_);
    if (waiting_.size() >= kMaxWaitingBytes) {
      ++dropped_;
      return;
    }
    const Time now =
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    if (std::exchange(stamped_, now) != now) stamp_ = text::format_time(now);
    waiting_.append(stamp_).append(kLevels.at(static_cast<std::size_t>(level)));
    waiting_.append(message) += '\n';
    if (idle_) changed_.notify_all();
  }

  void wait_until_written() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kMaxFlushWait, [this] { return idle_ && waiting_.empty(); });
  }

  std::uint64_t dropped() const { return dropped_; }

 private:
  [[noreturn]] void write_for_ever() {
    pthread_setname_np(pthread_self(), "log");
    std::string lines;
    while (true) {
      take_lines(lines);
      dropped_ += std::ranges::count(write_to_stderr(lines), '\n');
      std::this_thread::sleep_for(kPauseBetweenWrites);
    }
  }

  // The two buffers take turns, so that neither has to grow again.
  void take_lines(std::string& lines) {
    lines.clear();
    std::unique_lock lock(mutex_);
    idle_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !waiting_.empty(); });
    idle_ = false;
    lines.swap(waiting_);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string waiting_;
  Time stamped_;
  std::string stamp_;
  bool idle_ = false;
  std::atomic<std::uint64_t> dropped_ = 0;
};

// Never destroyed, since its thread may be stuck on a stderr that nobody reads.
Writer& writer() {
  static auto* const only = new Writer;
  return *only;
}

std::atomic<Level> least_level = Level::Info;

}  // namespace

void set_level(Level least) {
  least_level = least;
}

void set_level(config::LogLevel least) {
  constexpr std::array kLevels{Level::Debug, Level::Info, Level::Warning, Level::Error};
  set_level(kLevels.at(static_cast<std::size_t>(least)));
}

bool shows(Level level) {
  return level >= least_level;
}

void write(Level level, std::string_view message) {
  if (shows(level)) writer().add(level, text::printable(message, kMaxLineBytes));
}

std::uint64_t dropped_lines() {
  return writer().dropped();
}

void flush() {
  writer().wait_until_written();
}

}  // namespace bidgate::daemon::log
