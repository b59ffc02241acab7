#pragma once

#include <deque>
#include <mutex>
#include <utility>

#include "bidgate/journal/ledger.h"

namespace bidgate::journal {

// The notes that wait for the disk. Any thread may add one, and one at a time may take them.
class NoteQueue {
 public:
  // Says whether there was room for it.
  bool add(LedgerNote note);
  std::size_t size() const;

  // The first few. They stay until they are dropped, so that a write that fails loses none.
  std::vector<const LedgerNote*> first(std::size_t most) const;
  void drop_first(std::size_t count);

 private:
  mutable std::mutex mutex_;
  std::deque<LedgerNote> notes_;
  std::size_t bytes_ = 0;
};

}  // namespace bidgate::journal
