#include "shell.h"

#include <algorithm>
#include <string>
#include <utility>

#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Of the word that the text starts with. Quotes and substitutions may hold anything.
std::size_t word_length(std::string_view text) {
  std::string closers;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const char closer = closers.empty() ? ' ' : closers.back();
    const char before = at > 0 ? text[at - 1] : ' ';
    if (!closers.empty() && c == closer) {
      closers.pop_back();
    } else if (closer == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (c == '"' || c == '`' || (c == '\'' && closer != '"')) {
      closers += c;
    } else if (c == '{' && before == '$') {
      closers += '}';
    } else if (c == '(' && (before == '$' || before == '=' || closer == ')' || at == 0)) {
      closers += ')';
    } else if (c == '#' && closer == ')' && (before == ' ' || before == '\n')) {
      at = std::min(text.find('\n', at), text.size());
    } else if (closers.empty()) {
      const bool redirects = c == '&' && (before == '>' || before == '<');
      const bool starts_heredoc = at > 0 && before != '<' && text.substr(at, 2) == "<<";
      if (starts_heredoc || (!redirects && std::string_view(" \t\n;&|()").find(c) != text.npos)) {
        break;
      }
    }
  }
  return std::min(at, text.size());
}

class ShellScanner {
 public:
  explicit ShellScanner(std::string_view script) : rest_(script) {}

  std::vector<ShellCommand> scan() && {
    while (!rest_.empty()) step();
    end_command(true);
    return std::move(commands_);
  }

 private:
  void step() {
    if (skip(" ") || skip("\t") || skip("\\\n")) return;
    if (rest_.starts_with('#')) {
      take(rest_.find('\n'));
    } else if (skip("\n")) {
      end_command(true);
      skip_heredocs();
    } else if (skip(";")) {
      end_command(true);
    } else if (skip("&&") || skip("||")) {
      end_command(true);
      chained_ = true;
    } else if (skip("|")) {
      end_command(false);
      chained_ = true;
    } else if (skip("&")) {
      end_command(false);
    } else if (!rest_.starts_with("((") && skip("(")) {
      end_command(false);
      ++subshells_;
    } else if (skip(")")) {
      end_command(false);
      subshells_ = std::max(subshells_ - 1, 0);  // A pattern of `case` has no opening one.
    } else if (rest_.starts_with("<<") && !rest_.starts_with("<<<")) {
      read_heredoc_mark();
    } else {
      read_word();
    }
  }

  void read_word() {
    if (command_.words.size() == 2 && command_.words[0] == "function") end_command(false);
    if (command_.words.empty()) command_.line = line_;
    const std::string_view word = take(rest_.starts_with("<<<") ? 3 : word_length(rest_));
    command_.last_line = line_;
    if (command_.words.empty()) {
      if (is_one_of(word, {"then", "else", "elif", "do", "!"})) return;
      if (is_one_of(word, {"fi", "esac", "done", "}"})) blocks_ = std::max(blocks_ - 1, 0);
      if (is_one_of(word, {"if", "case", "for", "select", "while", "until", "{"})) {
        ++blocks_;
        return;
      }
    }
    command_.words.push_back(word);
  }

  void read_heredoc_mark() {
    take(rest_.starts_with("<<-") ? 3 : 2);
    take(rest_.find_first_not_of(" \t"));
    std::string mark(take(word_length(rest_)));
    std::erase_if(mark, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
    heredoc_marks_.push_back(std::move(mark));
  }

  void skip_heredocs() {
    for (const std::string& mark : std::exchange(heredoc_marks_, {})) {
      for (bool ended = false; !ended && !rest_.empty(); skip("\n")) {
        ended = text::trim(take(rest_.find('\n'))) == mark;
      }
    }
  }

  void end_command(bool in_this_shell) {
    if (command_.words.empty()) return;
    command_.always_runs = in_this_shell && !chained_ && blocks_ == 0 && subshells_ == 0;
    commands_.push_back(std::exchange(command_, {}));
    chained_ = false;
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    take(text.size());
    return true;
  }

  std::string_view rest_;
  int line_ = 1;
  int blocks_ = 0;
  int subshells_ = 0;
  bool chained_ = false;  // After &&, || or |.
  std::vector<std::string> heredoc_marks_;
  ShellCommand command_;
  std::vector<ShellCommand> commands_;
};

}  // namespace

std::vector<ShellCommand> shell_commands(std::string_view script) {
  return ShellScanner(script).scan();
}

}  // namespace bidgate::config
