#include "large_bodies.h"

#include <utility>

namespace bidgate::net {

struct LargeBodies::Counted {
  ~Counted() {
    const std::lock_guard lock(owner->mutex_);
    owner->bytes_ -= text.size();
    owner->room_made_.notify_all();
  }

  std::shared_ptr<LargeBodies> owner;
  std::string text;
};

LargeBodies::Body LargeBodies::add(std::string text, Duration max_wait) {
  if (Body same = find(text)) return same;
  std::unique_lock lock(mutex_);
  ++waiting_;
  room_made_.wait_for(lock, max_wait, [this] { return stopped_ || bytes_ < budget_bytes_; });
  --waiting_;

  bytes_ += text.size();
  const auto counted = std::make_shared<Counted>();
  counted->owner = shared_from_this();
  counted->text = std::move(text);
  Body body(counted, &counted->text);
  bodies_.push_back(body);
  return body;
}

// It compares without the lock, which the server's loop needs too.
LargeBodies::Body LargeBodies::find(const std::string& text) {
  std::unique_lock lock(mutex_);
  std::erase_if(bodies_, [](const auto& body) { return body.expired(); });
  const auto candidates = bodies_;
  lock.unlock();
  for (const auto& candidate : candidates) {
    if (Body body = candidate.lock(); body && *body == text) return body;
  }
  return nullptr;
}

bool LargeBodies::short_of_room() {
  const std::lock_guard lock(mutex_);
  return bytes_ >= (waiting_ > 0 ? budget_bytes_ : 2 * budget_bytes_);
}

void LargeBodies::stop_waiting() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  room_made_.notify_all();
}

}  // namespace bidgate::net
