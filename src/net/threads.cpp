#include "bidgate/net/threads.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace bidgate::net {
namespace {

constexpr std::size_t kMaxThreadName = 15;
constexpr int kLowPriorityNiceness = 10;

}  // namespace

void LoopThread::start() {
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), name_.substr(0, kMaxThreadName).c_str());
    if (priority_ == Priority::Low) {
      // On Linux, each thread has a niceness of its own.
      const auto thread = static_cast<id_t>(gettid());
      setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + kLowPriorityNiceness);
    }
    loop_.run();
  });
}

void LoopThread::stop() {
  if (!thread_.joinable()) return;
  loop_.stop();
  thread_.join();
}

Worker::Worker(std::string name, std::size_t max_queued, Priority priority)
    : places_(static_cast<std::ptrdiff_t>(max_queued)), thread_(std::move(name), priority) {
  thread_.start();
}

bool Worker::submit(Task job) {
  if (--places_ < 0 || stopped_) {
    ++places_;
    return false;
  }
  thread_.loop().post([this, job = std::move(job)] {
    ++places_;
    job();
  });
  return true;
}

void Worker::stop() {
  stopped_ = true;
  thread_.stop();
}

}  // namespace bidgate::net
