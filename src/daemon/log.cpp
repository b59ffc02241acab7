#include "bidgate/daemon/log.h"

#include <poll.h>
#include <pthread.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "bidgate/text/strings.h"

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

// Gathers lines for a thread that writes many at once. spdlog's own async logger wakes its thread
// for each line, which costs as much as deciding an order.
class BatchingSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  [[noreturn]] void write_for_ever() {
    while (true) {
      const std::string lines = next_lines();
      dropped_ += std::ranges::count(write_to_stderr(lines), '\n');
      std::this_thread::sleep_for(kPauseBetweenWrites);
    }
  }

  void wait_until_written() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kMaxFlushWait, [this] { return idle_ && waiting_.empty(); });
  }

  std::uint64_t dropped() const { return dropped_; }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (waiting_.size() >= kMaxWaitingBytes) {
      ++dropped_;
      return;
    }
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    waiting_.append(line.data(), line.size());
    if (idle_) changed_.notify_all();
  }

  void flush_() override {}

  std::string next_lines() {
    std::unique_lock lock(mutex_);
    idle_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !waiting_.empty(); });
    idle_ = false;
    return std::exchange(waiting_, {});
  }

  std::condition_variable changed_;
  std::string waiting_;
  bool idle_ = false;
  std::atomic<std::uint64_t> dropped_ = 0;
};

struct Log {
  Log() {
    logger.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    std::thread([this] {
      pthread_setname_np(pthread_self(), "log");
      sink->write_for_ever();
    }).detach();
  }

  std::shared_ptr<BatchingSink> sink = std::make_shared<BatchingSink>();
  spdlog::logger logger{"bidgate", sink};
};

// Never destroyed, since its thread may be stuck on a stderr that nobody reads.
Log& the_log() {
  static Log* const log = new Log;
  return *log;
}

spdlog::level::level_enum spdlog_level(Level level) {
  constexpr std::array kLevels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

}  // namespace

void set_level(Level least) {
  the_log().logger.set_level(spdlog_level(least));
}

void write(Level level, std::string_view message) {
  const std::string line = text::printable(message, kMaxLineBytes);
  the_log().logger.log(spdlog_level(level), spdlog::string_view_t(line));
}

std::uint64_t dropped_lines() {
  return the_log().sink->dropped();
}

void flush() {
  the_log().sink->wait_until_written();
}

}  // namespace bidgate::daemon::log
