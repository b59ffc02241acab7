#include "bidgate/net/threads.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace bidgate::net {
namespace {

constexpr std::size_t kMaxThreadName = 15;
constexpr int kLowPriorityNiceness = 10;

std::thread start_thread(const std::string& name, Priority priority, Task body) {
  return std::thread([name = name.substr(0, kMaxThreadName), priority, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name.c_str());
    if (priority == Priority::Low) {
      // On Linux, each thread has a niceness of its own.
      const auto thread = static_cast<id_t>(gettid());
      setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + kLowPriorityNiceness);
    }
    body();
  });
}

}  // namespace

struct LoopThread::State {
  std::string name;
  Priority priority = Priority::Normal;
  Loop loop;
  std::thread thread;
};

LoopThread::LoopThread(std::string name, Priority priority) : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->priority = priority;
}

LoopThread::~LoopThread() {
  stop();
}

Loop& LoopThread::loop() {
  return state_->loop;
}

void LoopThread::start() {
  state_->thread = start_thread(state_->name, state_->priority, [this] { state_->loop.run(); });
}

void LoopThread::stop() {
  if (!state_->thread.joinable()) return;
  state_->loop.stop();
  state_->thread.join();
}

struct Worker::State {
  // Empty once the worker has stopped.
  Task next() {
    std::unique_lock lock(mutex);
    wake.wait(lock, [this] { return stopped || !jobs.empty(); });
    if (stopped) return {};
    Task job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }

  std::string name;
  std::size_t max_queued = 0;
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<Task> jobs;
  bool stopped = false;
  std::thread thread;
};

Worker::Worker(std::string name, std::size_t max_queued, Priority priority)
    : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->max_queued = max_queued;
  state_->thread = start_thread(state_->name, priority, [state = state_.get()] {
    while (const Task job = state->next()) job();
  });
}

Worker::~Worker() {
  stop();
}

bool Worker::submit(Task job) {
  {
    const std::lock_guard lock(state_->mutex);
    if (state_->stopped || state_->jobs.size() >= state_->max_queued) return false;
    state_->jobs.push_back(std::move(job));
  }
  state_->wake.notify_one();
  return true;
}

void Worker::stop() {
  std::deque<Task> dropped;
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopped = true;
    dropped.swap(state_->jobs);
  }
  state_->wake.notify_one();
  if (state_->thread.joinable()) state_->thread.join();
}

}  // namespace bidgate::net
