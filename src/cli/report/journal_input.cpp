#include "journal_input.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "bidgate/cli/commands.h"
#include "bidgate/config/config.h"
#include "bidgate/text/amounts.h"

namespace bidgate::cli {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(std::string doing)
    : doing_(std::move(doing)),
      terminal_(::isatty(STDERR_FILENO) == 1),
      next_(std::chrono::steady_clock::now() + 1s) {}

ProgressLine::~ProgressLine() {
  if (shown_ && terminal_) std::fputs("\r\x1b[K", stderr);
}

journal::Progress ProgressLine::callback() {
  return [this](double part) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return;
    next_ = now + (terminal_ ? 200ms : 5000ms);
    shown_ = true;
    fmt::print(stderr, "{}: {:.0f}%{}", doing_, 100 * part, terminal_ ? '\r' : '\n');
  };
}

Time start_of(const std::string& since) {
  if (since.empty()) return Time::min();
  return std::chrono::floor<Duration>(std::chrono::system_clock::now()) -
         parse_flag("--since", since, text::parse_duration);
}

std::shared_ptr<const journal::StoryStore> stories_beside(const std::string& journal_path,
                                                          std::vector<std::string>& notes) try {
  return journal::StoryStore::for_reading(journal::stories_path(journal_path));
} catch (const InputError& error) {
  notes.push_back(fmt::format("Missed demand is left out: {}.", error.what()));
  return nullptr;
}

std::string journal_of(const std::string& config_file) {
  const config::Config config = config::load_config_without_secrets(config_file);
  if (!config.journal)
    throw InputError(config_file + " has no journal.path: name the journal with --journal");
  return config.journal->path;
}

}  // namespace bidgate::cli
