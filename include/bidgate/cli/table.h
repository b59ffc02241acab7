#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace bidgate::cli {

enum class Colour : std::uint8_t { None, Bold, Dim, Red, Green, Yellow, Blue };
enum class Align : std::uint8_t { Left, Right };

// Whether stdout is a terminal that takes colour, and NO_COLOR is not set.
bool stdout_takes_colour();

// Text for a terminal. Control characters in it are shown as escapes, so anyone may have written
// it.
class Cell {
 public:
  Cell() = default;
  Cell(const std::string& words, Colour colour = Colour::None) { append(words, colour); }
  Cell(const char* words, Colour colour = Colour::None) { append(words, colour); }

  Cell& append(const std::string& words, Colour colour = Colour::None);

  std::size_t width() const;
  std::string render(bool coloured) const;

 private:
  std::vector<std::pair<std::string, Colour>> spans_;
};

struct Column {
  std::string title;
  Align align = Align::Left;
};

//   Table table({{"NODE"}, {"GPUS", Align::Right}});
//   table.add({name, {"8", Colour::Green}});
//   table.print();
class Table {
 public:
  explicit Table(std::vector<Column> columns);

  // A row may leave out its last cells.
  void add(std::vector<Cell> row);

  std::string render(bool coloured) const;
  void print() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;  // The titles are the first.
};

// Prints one line to stdout, as safely as a table does.
void print_line(const Cell& line = {});

}  // namespace bidgate::cli
