#include "bidgate/daemon/log.h"

#include <poll.h>
#include <spdlog/async.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <thread>

#include "bidgate/text/strings.h"

namespace bidgate::daemon::log {
namespace {

constexpr std::size_t kMaxQueuedLines = 4096;
constexpr std::size_t kMaxLineBytes = 4000;
constexpr auto kMaxFlushWait = std::chrono::seconds(1);

// Writes to the descriptor itself: a thread stuck in stdio would hold a lock that exit() needs.
class StderrSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::atomic<std::uint64_t> handled = 0;
  std::atomic<std::uint64_t> failed = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    if (!write_all({line.data(), line.size()})) ++failed;
    ++handled;
  }

  void flush_() override {}

  static bool write_all(std::string_view rest) {
    while (!rest.empty()) {
      const ssize_t written = ::write(STDERR_FILENO, rest.data(), rest.size());
      if (written >= 0) {
        rest.remove_prefix(static_cast<std::size_t>(written));
      } else if (errno == EAGAIN) {
        pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
        poll(&writable, 1, -1);
      } else if (errno != EINTR) {
        return false;
      }
    }
    return true;
  }
};

struct Log {
  Log() { logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc); }

  std::shared_ptr<StderrSink> sink = std::make_shared<StderrSink>();
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(kMaxQueuedLines, 1);
  std::shared_ptr<spdlog::async_logger> logger = std::make_shared<spdlog::async_logger>(
      "bidgate", sink, writer, spdlog::async_overflow_policy::overrun_oldest);
  std::atomic<Level> least = Level::Info;
  std::atomic<std::uint64_t> queued = 0;
};

// Never destroyed, since that would wait for a writer that may be stuck.
Log& the_log() {
  static Log* const log = new Log;
  return *log;
}

}  // namespace

void set_level(Level least) {
  the_log().least = least;
}

void write(Level level, std::string_view message) {
  constexpr std::array kLevels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  Log& log = the_log();
  if (level < log.least) return;
  const std::string line = text::printable(message, kMaxLineBytes);
  ++log.queued;
  log.logger->log(kLevels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
}

std::uint64_t dropped_lines() {
  return the_log().writer->overrun_counter() + the_log().sink->failed;
}

void flush() {
  Log& log = the_log();
  const auto deadline = std::chrono::steady_clock::now() + kMaxFlushWait;
  while (log.sink->handled + log.writer->overrun_counter() < log.queued &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace bidgate::daemon::log
