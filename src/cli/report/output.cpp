#include "output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::cli {
namespace {

bool stdout_takes_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace

Cell& Cell::append(const std::string& words, Colour colour) {
  if (!words.empty()) spans_.emplace_back(text::printable(words), colour);
  return *this;
}

std::size_t Cell::width() const {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  std::size_t characters = 0;
  for (const auto& [words, colour] : spans_) {
    characters += static_cast<std::size_t>(std::ranges::count_if(words, starts_character));
  }
  return characters;
}

std::string Cell::render(bool coloured) const {
  constexpr std::array kCodes{0, 1, 2, 31, 32, 33, 34};
  std::string out;
  for (const auto& [words, colour] : spans_) {
    out +=
        coloured && colour != Colour::None
            ? fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(colour)), words)
            : words;
  }
  return out;
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_.front().emplace_back(column.title, Colour::Bold);
}

void Table::add(std::vector<Cell> row) {
  row.resize(columns_.size());
  rows_.push_back(std::move(row));
}

void Table::print() const {
  // One long cell must not push every other row off the screen.
  constexpr std::size_t kWidestColumn = 64;
  constexpr std::size_t kGap = 2;
  std::vector<std::size_t> widths(columns_.size());
  for (const std::vector<Cell>& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(row[i].width(), kWidestColumn));
    }
  }
  const bool coloured = stdout_takes_colour();
  for (const std::vector<Cell>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - std::min(row[i].width(), widths[i]);
      const std::size_t before = columns_[i].aligned_right ? padding : 0;
      line.append(before, ' ').append(row[i].render(coloured)).append(padding - before + kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print("{}\n", line);
  }
}

void print_line(const Cell& line) {
  fmt::print("{}\n", line.render(stdout_takes_colour()));
}

void print_error(std::string_view message) {
  std::string out = "bidgate: ";
  for (const std::string_view line : text::split(message, '\n')) {
    out += text::printable(line, std::string::npos) + '\n';
  }
  std::fputs(out.c_str(), stderr);
}

std::vector<std::string> bullet_lines(const std::vector<std::string>& notes,
                                      const std::string& margin) {
  constexpr std::size_t kWidth = 100;
  std::vector<std::string> lines;
  for (const std::string& note : notes) {
    lines.push_back(margin + "-");
    const std::string safe = text::printable(note, std::string::npos);
    for (const std::string_view word : text::split(safe, ' ')) {
      if (lines.back().size() + word.size() >= kWidth) lines.push_back(margin + " ");
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& line : bullet_lines(notes)) print_line(line);
}

std::string short_time(Time time) {
  std::string words = text::format_time(time).substr(0, 19);
  std::ranges::replace(words, 'T', ' ');
  return words;
}

void print_json(const text::Value& answer) {
  fmt::print("{}\n", text::JsonWriter().tree(answer).take());
}

}  // namespace bidgate::cli
