#pragma once

#include <algorithm>
#include <utility>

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
                Time now) {
    if (!dropping_)
      batch_.pods.push_back(prepared ? std::move(prepared) : encode_pods(table, false));
    add(Kind::Pods, now, [](Encoder& /*out*/) {});
  }

  // Starts a segment, unless the checkpoint continues from records that were dropped.
  template <typename Write>
  void add_checkpoint(bool continues, const cluster::PodTable& pods, Time now, Write write) {
    hand_over();
    if (continues && dropping_) return;
    dropping_ = false;
    batch_.is_checkpoint = true;
    batch_.follows_on = continues;
    batch_.orders_lost_before = std::exchange(orders_lost_in_gap_, 0);
    batch_has_pods_ = std::exchange(mirror_is_behind_, false);
    batch_.pods.push_back(batch_has_pods_ ? encode_pods(pods, false) : nullptr);
    batch_.add(Kind::Checkpoint, now, write);
    hand_over();
    segment_bytes_ = 0;
  }

  // For the next checkpoint to record.
  void note_gap(std::int64_t orders) { orders_lost_in_gap_ += orders; }

  void hand_over() {
    if (batch_.entries.empty()) return;
    segment_bytes_ += batch_.bytes();
    const std::int64_t orders = batch_.orders;
    if (!writer_.offer(std::exchange(batch_, {}))) {
      dropping_ = true;
      mirror_is_behind_ |= batch_has_pods_;
      lose(orders);
    }
    batch_has_pods_ = false;
  }

  void hand_over_if_full() {
    if (batch_.bytes() >= std::min(kMaxBatchBytes, limits_.max_size_bytes / 50)) hand_over();
  }

  const JournalLimits& limits() const { return limits_; }

  void set_limits(JournalLimits limits) {
    limits_ = limits;
    writer_.set_limits(limits);
  }

  bool dropping() const { return dropping_; }
  const Writer& writer() const { return writer_; }

  JournalStatus status() const {
    JournalStatus status = writer_.status();
    status.orders_lost += orders_lost_;
    if (status.problem.empty() && dropping_) status.problem = "cannot keep up with the orders";
    return status;
  }

  // How many records have been added, besides checks, holds and checkpoints.
  std::int64_t records() const { return records_; }
  std::int64_t segment_bytes() const { return segment_bytes_; }

 private:
  static constexpr std::int64_t kMaxBatchBytes = 256 << 10;

  void count(Kind kind, std::int64_t bytes) {
    // Checks have a share of their own, and the holds replace the last ones.
    if (kind == Kind::Check || kind == Kind::Holds) {
      segment_bytes_ -= bytes;
      return;
    }
    ++records_;
    batch_.orders += kind == Kind::Order ? 1 : 0;
    batch_has_pods_ |= changes_pods(kind);
  }

  void drop(Kind kind) {
    mirror_is_behind_ |= changes_pods(kind);
    if (kind == Kind::Order) lose(1);
  }

  void lose(std::int64_t orders) {
    orders_lost_ += orders;
    note_gap(orders);
  }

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
