#pragma once

// What a script's variables hold, as far as its text alone can tell.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shell.h"

namespace bidgate::config {

// Stands for the list that the stock script splits into its GPU prices.
inline constexpr std::string_view kGpuListVariable = "PAIRS";

struct Assignment {
  std::string_view name;
  std::string_view word;  // As written.
  bool makes_readonly = false;
  bool appends = false;  // As += does. `export A` appends nothing.
};

// Of a command that does nothing else, such as `export A=1 B=2` or `unset A`. Otherwise none.
std::vector<Assignment> assignments_in(const ShellCommand& command);

// The names after a $ or ${.
std::vector<std::string_view> variables_used_by(const ShellCommand& command);

// By their lines and names.
using Assignments = std::set<std::pair<int, std::string_view>>;

struct ShellValue {
  std::string text;
  int line = 0;     // Where it is written, or 0 if it is the environment's.
  Assignments via;  // All that took part.
};

class Variables {
 public:
  void set_in_environment(std::string_view name, std::string text);

  // What depends on a command or on the order leaves the variable unknown.
  void assign(const Assignment& assignment, int line);

  // Nothing if it is unknown. One that is not set is empty.
  std::optional<ShellValue> operator[](std::string_view name) const;

 private:
  bool expand(std::string_view word, int line, ShellValue& into) const;
  bool expand_parameter(std::string_view& word, int line, ShellValue& into) const;

  std::map<std::string, std::optional<ShellValue>, std::less<>> values_;
  std::set<std::string, std::less<>> readonly_;
};

}  // namespace bidgate::config
