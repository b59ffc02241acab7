#include "note_queue.h"

namespace bidgate::journal {
namespace {

constexpr std::size_t kMostBytesWaiting = 8 * kMebibyte;
constexpr std::size_t kNamesBytes = 128;

std::size_t bytes_of(const RunningLease& running) {
  return kNamesBytes + running.pods.size() * (sizeof(Pod) + kNamesBytes);
}

std::size_t bytes_of(const LedgerNote& note) {
  std::size_t bytes = sizeof(LedgerNote);
  if (const auto* sighting = std::get_if<LeaseSighting>(&note)) {
    bytes += bytes_of(sighting->running);
  } else if (const auto* range = std::get_if<LeaseRange>(&note)) {
    for (const RunningLease& running : range->leases) bytes += bytes_of(running);
  } else if (const auto* news = std::get_if<OwnLeaseNews>(&note)) {
    bytes += news->leases.size() * (sizeof(OwnLease) + kNamesBytes) +
             news->blocks.size() * sizeof(BlockTime);
  }
  return bytes;
}

}  // namespace

bool NoteQueue::add(LedgerNote note) {
  const std::size_t bytes = bytes_of(note);
  const std::lock_guard lock(mutex_);
  // GPU time cannot be had again, and is handed over only while the disk keeps up.
  if (bytes_ > kMostBytesWaiting && !std::holds_alternative<Watched>(note)) return false;
  bytes_ += bytes;
  notes_.push_back(std::move(note));
  return true;
}

std::size_t NoteQueue::size() const {
  const std::lock_guard lock(mutex_);
  return notes_.size();
}

// Adding to a deque moves nothing that is in it.
std::vector<const LedgerNote*> NoteQueue::first(std::size_t most) const {
  const std::lock_guard lock(mutex_);
  std::vector<const LedgerNote*> some;
  for (std::size_t at = 0; at < std::min(most, notes_.size()); ++at) some.push_back(&notes_[at]);
  return some;
}

void NoteQueue::drop_first(std::size_t count) {
  for (; count > 0; --count) {
    LedgerNote done;  // Freed after the lock, which the state thread may be waiting for.
    const std::lock_guard lock(mutex_);
    bytes_ -= bytes_of(notes_.front());
    done = std::move(notes_.front());
    notes_.pop_front();
  }
}

}  // namespace bidgate::journal
