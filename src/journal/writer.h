#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "pod_chunks.h"
#include "store.h"

namespace bidgate::journal {

// The thread that writes batches, and its queue. Its methods never wait for the disk.
class Writer {
 public:
  Writer(std::string path, JournalLimits limits);
  ~Writer();

  // False if the queue is full.
  bool offer(Batch batch);
  void set_limits(JournalLimits limits);

  JournalStatus status() const;
  bool drained() const;
  bool backed_up() const;
  // Whether it drops batches until one comes that needs nothing before it.
  bool awaits_fresh_start() const { return awaits_fresh_start_; }

 private:
  void run();
  // Writes the batch, or with none, tidies. False if it should wait before it tries again.
  bool attempt(Batch* batch, const JournalLimits& limits, Time now);
  bool open_store();
  void write(Batch& batch);
  void skip(const Batch& batch);
  void set_problem(std::string problem);

  const std::string path_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> awaits_fresh_start_ = true;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Batch> queue_;
  std::int64_t queued_bytes_ = 0;  // With the batch in hand.
  JournalLimits limits_;
  JournalStatus status_;

  // The thread's own.
  PodMirror mirror_;
  std::unique_ptr<Store> store_;
  std::string unusable_;  // The fingerprint of a file that is not to be opened again.
  std::int64_t orders_skipped_ = 0;
  bool untidy_ = false;

  std::thread thread_;
};

}  // namespace bidgate::journal
