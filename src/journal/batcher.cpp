#include "batcher.h"

#include <algorithm>
#include <utility>

namespace bidgate::journal {
namespace {

constexpr std::int64_t kMaxBatchBytes = 256 << 10;

}  // namespace

void Batcher::add_pods(const cluster::PodTable& table, std::shared_ptr<const PodChunks> prepared,
                       Time now) {
  if (!dropping_) batch_.pods.push_back(prepared ? std::move(prepared) : encode_pods(table, false));
  add(Kind::Pods, now, [](Encoder& /*out*/) {});
}

void Batcher::add_checkpoint(const Checkpoint& point, const cluster::PodTable& pods, Time now) {
  hand_over();
  if (point.continues && dropping_) return;
  dropping_ = false;
  batch_.is_checkpoint = true;
  batch_.follows_on = point.continues;
  batch_.orders_lost_before = std::exchange(orders_lost_in_gap_, 0);
  batch_has_pods_ = std::exchange(mirror_is_behind_, false);
  batch_.pods.push_back(batch_has_pods_ ? encode_pods(pods, false) : nullptr);
  batch_.add(Kind::Checkpoint, now, [&](Encoder& out) { out(point); });
  hand_over();
  segment_bytes_ = 0;
}

void Batcher::hand_over() {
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

void Batcher::hand_over_if_full() {
  if (batch_.bytes() >= std::min(kMaxBatchBytes, limits_.max_size_bytes / 50)) hand_over();
}

void Batcher::set_limits(JournalLimits limits) {
  limits_ = limits;
  writer_.set_limits(limits);
}

JournalStatus Batcher::status() const {
  JournalStatus status = writer_.status();
  status.orders_lost += orders_lost_;
  if (status.problem.empty() && dropping_) status.problem = "cannot keep up with the orders";
  return status;
}

void Batcher::count(Kind kind, std::int64_t bytes) {
  // Checks have a share of their own, and the holds replace the last ones.
  if (kind == Kind::Check || kind == Kind::Holds) {
    segment_bytes_ -= bytes;
    return;
  }
  ++records_;
  batch_.orders += kind == Kind::Order ? 1 : 0;
  batch_has_pods_ |= changes_pods(kind);
}

void Batcher::drop(Kind kind) {
  mirror_is_behind_ |= changes_pods(kind);
  if (kind == Kind::Order) lose(1);
}

void Batcher::lose(std::int64_t orders) {
  orders_lost_ += orders;
  orders_lost_in_gap_ += orders;
}

}  // namespace bidgate::journal
