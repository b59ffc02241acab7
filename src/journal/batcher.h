#pragma once

#include "writer.h"

namespace bidgate::journal {

// Gathers records into batches for the writer, on the state thread. Once the writer's queue has
// refused one, it drops every record until a checkpoint starts the journal afresh.
class Batcher {
 public:
  Batcher(const std::string& path, JournalLimits limits) : limits_(limits), writer_(path, limits) {}
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher() { hand_over(); }

  // `write` encodes the body.
  template <typename Write>
  void add(Kind kind, Time now, Write write) {
    if (dropping_) return drop(kind);
    const std::size_t before = batch_.entries.size();
    batch_.add(kind, now, write);
    count(kind, static_cast<std::int64_t>(batch_.entries.size() - before));
  }
  void add_pods(const cluster::PodTable& table, std::shared_ptr<const PodChunks> prepared,
                Time now);
  // Starts a segment, unless the checkpoint continues from records that were dropped.
  void add_checkpoint(const Checkpoint& point, const cluster::PodTable& pods, Time now);

  void hand_over();
  void hand_over_if_full();

  const JournalLimits& limits() const { return limits_; }
  void set_limits(JournalLimits limits);

  bool dropping() const { return dropping_; }
  const Writer& writer() const { return writer_; }
  JournalStatus status() const;

  // How many records have been added, besides checks, holds and checkpoints.
  std::int64_t records() const { return records_; }
  std::int64_t segment_bytes() const { return segment_bytes_; }

 private:
  void count(Kind kind, std::int64_t bytes);
  void drop(Kind kind);
  void lose(std::int64_t orders);

  JournalLimits limits_;
  Batch batch_;
  bool batch_has_pods_ = false;
  bool dropping_ = false;
  bool mirror_is_behind_ = false;  // The writer has missed a change to the pods.
  std::int64_t records_ = 0;
  std::int64_t segment_bytes_ = 0;
  std::int64_t orders_lost_ = 0;
  std::int64_t orders_lost_in_gap_ = 0;
  Writer writer_;
};

}  // namespace bidgate::journal
