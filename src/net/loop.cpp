#include "bidgate/net/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <mutex>

#include "loop_impl.h"

namespace bidgate::net {

namespace asio = boost::asio;
using boost::system::error_code;

namespace {

// The pending wait owns the set, so that it lasts as long as the loop.
void wait_for_signal(const std::shared_ptr<asio::signal_set>& set, Task handler) {
  set->async_wait([set, handler = std::move(handler)](const error_code& error, int /*signal*/) {
    if (error) return;
    wait_for_signal(set, handler);
    handler();
  });
}

}  // namespace

struct Mailbox::Slot {
  std::mutex mutex;
  Loop* loop = nullptr;
};

void Mailbox::post(Task task) const {
  if (!slot_) return;
  const std::lock_guard lock(slot_->mutex);
  if (slot_->loop != nullptr) slot_->loop->post(std::move(task));
}

Loop::Loop() : impl_(std::make_unique<Impl>()) {
  mailbox_.slot_ = std::make_shared<Mailbox::Slot>();
  mailbox_.slot_->loop = this;
}

Loop::~Loop() {
  const std::lock_guard lock(mailbox_.slot_->mutex);
  mailbox_.slot_->loop = nullptr;
}

void Loop::run() {
  {
    const auto keep_running = asio::make_work_guard(impl_->io);
    impl_->io.run();
  }
  impl_->io.restart();
}

void Loop::stop() {
  impl_->io.stop();
}

void Loop::post(Task task) {
  asio::post(impl_->io, std::move(task));
}

void Loop::on_signal(int signal, Task handler) {
  wait_for_signal(std::make_shared<asio::signal_set>(impl_->io, signal), std::move(handler));
}

struct Timer::State : std::enable_shared_from_this<State> {
  explicit State(Loop& loop) : timer(loop.impl().io) {}

  void wait(Duration delay, bool repeat) {
    timer.expires_after(delay);
    // A wait that has already ended cannot be cancelled, so it checks that its task still stands.
    timer.async_wait([self = shared_from_this(), expected = std::weak_ptr(task), delay,
                      repeat](const error_code& /*cancelled*/) {
      const std::shared_ptr<Task> due = expected.lock();
      if (!due || due != self->task) return;
      if (repeat) {
        self->wait(delay, repeat);
      } else {
        self->task.reset();
      }
      (*due)();
    });
  }

  asio::steady_timer timer;
  std::shared_ptr<Task> task;
};

Timer::Timer(Loop& loop) : state_(std::make_shared<State>(loop)) {}

void Timer::after(Duration delay, Task task) {
  state_->task = std::make_shared<Task>(std::move(task));
  state_->wait(delay, false);
}

void Timer::every(Duration period, Task task) {
  state_->task = std::make_shared<Task>(std::move(task));
  state_->wait(period, true);
}

void Timer::cancel() {
  state_->timer.cancel();
  // Last, since the task may own this Timer.
  const std::shared_ptr<Task> dropped = std::move(state_->task);
}

bool Timer::pending() const {
  return state_->task != nullptr;
}

}  // namespace bidgate::net
