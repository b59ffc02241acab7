#pragma once

// What the commands print with.

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bidgate/api/json.h"
#include "bidgate/model/time.h"
#include "bidgate/text/value.h"

namespace bidgate::cli {

enum class Colour : std::uint8_t { None, Bold, Dim, Red, Green, Yellow, Blue };

// Text for a terminal. Control characters in it are shown as escapes, so anyone may have written
// it.
class Cell {
 public:
  Cell() = default;
  Cell(const std::string& words, Colour colour = Colour::None) { append(words, colour); }
  Cell(const char* words, Colour colour = Colour::None) { append(words, colour); }
  Cell(std::int64_t count, Colour colour = Colour::None) { append(std::to_string(count), colour); }

  Cell& append(const std::string& words, Colour colour = Colour::None);

  std::size_t width() const;
  std::string render(bool coloured) const;

 private:
  std::vector<std::pair<std::string, Colour>> spans_;
};

struct Column {
  Column(const char* words) : title(words) {}
  Column(std::string words, bool right = false) : title(std::move(words)), aligned_right(right) {}

  std::string title;
  bool aligned_right = false;
};

inline Column figures(std::string title) {
  return {std::move(title), true};
}

//   Table table({"NODE", figures("GPUS")});
//   table.add({name, {"8", Colour::Green}});
//   table.print();
class Table {
 public:
  explicit Table(std::vector<Column> columns);

  // A row may leave out its last cells.
  void add(std::vector<Cell> row);

  void print() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;  // The titles are the first.
};

// Prints one line to stdout, as safely as a table does.
void print_line(const Cell& line = {});

// To stderr, after "bidgate: ". It may have several lines, and is made as safe as the rest.
void print_error(std::string_view message);

// Each note after a dash, wrapped for a terminal, with the margin before every line.
std::vector<std::string> bullet_lines(const std::vector<std::string>& notes,
                                      const std::string& margin = "");
void print_notes(const std::vector<std::string>& notes);

// "2026-03-01 12:00:00".
std::string short_time(Time time);

template <Described Document>
void print_json(const Document& document) {
  fmt::print("{}\n", api::to_json(document));
}

// A daemon's answer as it came, with any keys that this version does not know.
void print_json(const text::Value& answer);

}  // namespace bidgate::cli
