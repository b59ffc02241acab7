#pragma once

// What demand, replay and plan share.

#include <chrono>
#include <string>
#include <vector>

#include "bidgate/cli/providers.h"
#include "bidgate/journal/journal.h"
#include "bidgate/text/value.h"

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

// Throws InputError if that config keeps no journal.
std::string journal_of(const std::string& config_file);

// The JSON that the one daemon answers, which must have `expected_key`.
text::Value ask_daemon(const ProviderOptions& options, const std::string& path,
                       const std::string& expected_key);

// Each after a dash, wrapped for a terminal.
void print_notes(const std::vector<std::string>& notes);

// "2026-03-01 12:00:00", from RFC 3339.
std::string short_time(std::string_view time);

}  // namespace bidgate::cli
