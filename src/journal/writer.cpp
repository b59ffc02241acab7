#include "writer.h"

#include <pthread.h>

#include <optional>
#include <utility>

namespace bidgate::journal {
namespace {

constexpr std::int64_t kMaxQueuedBytes = 8 * kMebibyte;
constexpr auto kPause = std::chrono::milliseconds(500);

}  // namespace

Writer::Writer(std::string path, JournalLimits limits)
    : path_(std::move(path)), limits_(limits), thread_([this] { run(); }) {}

Writer::~Writer() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

bool Writer::offer(Batch batch) {
  {
    const std::scoped_lock lock(mutex_);
    if (queued_bytes_ >= kMaxQueuedBytes) return false;
    queued_bytes_ += batch.bytes();
    queue_.push_back(std::move(batch));
  }
  wake_.notify_one();
  return true;
}

void Writer::set_limits(JournalLimits limits) {
  const std::scoped_lock lock(mutex_);
  limits_ = limits;
}

JournalStatus Writer::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool Writer::drained() const {
  const std::scoped_lock lock(mutex_);
  return queued_bytes_ == 0;
}

bool Writer::backed_up() const {
  const std::scoped_lock lock(mutex_);
  return queued_bytes_ >= kMaxQueuedBytes / 8;
}

void Writer::run() {
  pthread_setname_np(pthread_self(), "journal");
  std::optional<Batch> batch;
  std::int64_t batch_bytes = 0;
  // Retention goes by the batches' clock, which setting the system's does not move.
  Time last_time;
  auto last_taken = std::chrono::steady_clock::now();

  std::unique_lock lock(mutex_);
  for (bool going_well = true;;) {
    if (!going_well || !untidy_) {
      wake_.wait_for(lock, kPause, [&] { return stopping_ || (going_well && !queue_.empty()); });
    }
    const bool fresh = !batch && !queue_.empty();
    if (fresh) {
      batch = std::move(queue_.front());
      queue_.pop_front();
      batch_bytes = batch->bytes();
      last_time = batch->time;
      last_taken = std::chrono::steady_clock::now();
    }
    const bool last_try = stopping_;
    if (last_try && !batch) break;
    const JournalLimits limits = limits_;

    lock.unlock();
    if (fresh) mirror_.follow(*batch);
    const auto since = std::chrono::steady_clock::now() - last_taken;
    going_well = attempt(batch ? &*batch : nullptr, limits,
                         last_time + std::chrono::duration_cast<Duration>(since));
    if (going_well) batch.reset();
    lock.lock();

    if (going_well) queued_bytes_ -= std::exchange(batch_bytes, 0);
    if (!going_well && last_try) break;
  }
  lock.unlock();
  store_.reset();
}

bool Writer::attempt(Batch* batch, const JournalLimits& limits, Time now) {
  untidy_ = false;
  try {
    if (!open_store()) return false;
    store_->set_limits(limits);
    if (batch != nullptr) {
      write(*batch);
    } else {
      store_->file().require_header();
      untidy_ = store_->tidy(now);
      if (!awaits_fresh_start_) set_problem({});
    }
    return true;
  } catch (const Trouble& trouble) {
    if (trouble.kind() == Trouble::Kind::Unusable) {
      if (store_) store_->file().database().abandon();
      store_.reset();
      awaits_fresh_start_ = true;
      unusable_ = fingerprint(path_);
      set_problem(std::string(trouble.what()) +
                  ". It is left as it is: move it away to start a new one");
      return false;
    }
    set_problem(trouble.what());
    if (trouble.kind() == Trouble::Kind::Passing) return false;
    if (batch != nullptr) skip(*batch);
    return true;
  }
}

bool Writer::open_store() {
  if (store_ && store_->file().moved()) {
    // What is only in the log would otherwise not go with the file.
    store_->file().require_header();
    store_->file().database().execute("PRAGMA wal_checkpoint(TRUNCATE)");
    store_.reset();
    awaits_fresh_start_ = true;
  }
  if (store_) return true;
  if (!unusable_.empty() && unusable_ == fingerprint(path_)) return false;
  store_ = std::make_unique<Store>(path_, stopping_);
  unusable_.clear();
  return true;
}

void Writer::write(Batch& batch) {
  if (awaits_fresh_start_ && batch.follows_on) return skip(batch);
  if (batch.is_checkpoint) batch.orders_lost_before += std::exchange(orders_skipped_, 0);
  store_->write(batch);
  awaits_fresh_start_ = false;
  const std::scoped_lock lock(mutex_);
  status_.problem.clear();
  status_.orders_written += batch.orders;
  status_.size_bytes = store_->size_bytes();
}

void Writer::skip(const Batch& batch) {
  awaits_fresh_start_ = true;
  orders_skipped_ += batch.orders + batch.orders_lost_before;
  const std::scoped_lock lock(mutex_);
  status_.orders_lost += batch.orders;
}

void Writer::set_problem(std::string problem) {
  const std::scoped_lock lock(mutex_);
  status_.problem = std::move(problem);
}

}  // namespace bidgate::journal
