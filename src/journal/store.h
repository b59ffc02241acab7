#pragma once

#include "batch.h"
#include "bidgate/journal/recorder.h"
#include "journal_file.h"

namespace bidgate::journal {

// Puts batches in the journal's tables, and keeps it within its limits by dropping the oldest
// segment, which runs from one checkpoint to the next. Every failure is a Trouble.
class Store {
 public:
  Store(const std::string& path, const std::atomic<bool>& stop);

  JournalFile& file() { return file_; }
  void set_limits(const JournalLimits& limits);

  void write(const Batch& batch);
  // Does a little of the dropping that is due, and says whether there may be more.
  bool tidy(Time now);

  // As of the last write.
  std::int64_t size_bytes() const { return size_bytes_; }

 private:
  void write_entry(Kind kind, Time time, std::string_view body);
  void add_event(Kind kind, Time time, std::string_view body);
  void end_leases_not_in(auto&& leases, Time time);
  bool drop_oldest_segment(bool even_the_last);
  void delete_some();
  void shrink();

  JournalFile file_;
  Database& database_ = file_.database();
  JournalLimits limits_;
  std::int64_t cap_bytes_ = 0;  // For the main file.
  std::int64_t last_seq_ = 0;
  std::int64_t size_bytes_ = 0;
  bool has_garbage_ = true;  // Rows before the first segment.
};

}  // namespace bidgate::journal
