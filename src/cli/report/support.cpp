#include "support.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "bidgate/cli/table.h"
#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"
#include "fleet/ask.h"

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
  try {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now()) -
           text::parse_duration(since);
  } catch (const InputError& error) {
    throw InputError(std::string("--since: ") + error.what());
  }
}

std::string journal_of(const std::string& config_file) {
  const config::Config config = config::load_config_without_secrets(config_file);
  if (!config.journal)
    throw InputError(config_file + " has no journal.path: name the journal with --journal");
  return config.journal->path;
}

text::Value ask_daemon(const ProviderOptions& options, const std::string& path,
                       const std::string& expected_key) {
  const std::vector<Provider> daemons = list_providers(options, EnvironmentToken::ForAnyUrl);
  if (daemons.size() > 1) throw InputError("this is for one daemon: give one --url");
  const Question question{
      path, "", expected_key, timeout_of(options), false, std::size_t{64} << 20};
  Reply reply = std::move(ask(daemons, question).front());
  if (!reply.answer) throw InputError(text::printable(daemons[0].name() + ": " + reply.error));
  return std::move(*reply.answer);
}

void print_notes(const std::vector<std::string>& notes) {
  constexpr std::size_t kWidth = 100;
  for (const std::string& note : notes) {
    std::string line = "-";
    for (const std::string_view word : text::split(note, ' ')) {
      if (line.size() + word.size() >= kWidth) print_line(std::exchange(line, " "));
      line.append(" ").append(word);
    }
    print_line(line);
  }
}

std::string short_time(std::string_view time) {
  std::string text(time.substr(0, 19));
  std::ranges::replace(text, 'T', ' ');
  return text;
}

}  // namespace bidgate::cli
