#pragma once

// Enough of bash's grammar to tell which commands always run. Nothing is ever run.

#include <string_view>
#include <vector>

namespace bidgate::config {

struct ShellCommand {
  int line = 0;
  int last_line = 0;
  std::vector<std::string_view> words;  // As written, with their quotes.
  // Once, and in the script's own shell: in no condition, loop, function, pipe or subshell.
  bool always_runs = false;
};

// Comments and here-documents hold none. Text that is not bash gives commands that mean nothing.
std::vector<ShellCommand> shell_commands(std::string_view script);

}  // namespace bidgate::config
