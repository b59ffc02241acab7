#pragma once

// What the commands that read a journal share.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "bidgate/journal/journal.h"
#include "bidgate/journal/story_store.h"

namespace bidgate::cli {

// Shows on stderr how far a long run has got. A short one shows nothing.
class ProgressLine {
 public:
  explicit ProgressLine(std::string doing);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  journal::Progress callback();

 private:
  std::string doing_;
  bool terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

// The start of the period that --since names, counted back from now. Empty is all time.
Time start_of(const std::string& since);

// Null if that journal's daemon has not followed the chain, or, with a note, if its file is
// unusable.
std::shared_ptr<const journal::StoryStore> stories_beside(const std::string& journal_path,
                                                          std::vector<std::string>& notes);

// Throws InputError if that config keeps no journal.
std::string journal_of(const std::string& config_file);

}  // namespace bidgate::cli
