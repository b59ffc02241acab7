#pragma once

// Copies a journal that is being written, a page of rows at a time, so that neither end needs much
// memory or holds a read open.

#include <memory>
#include <string>
#include <string_view>

namespace bidgate::journal {

// The page at `cursor`, which is empty for the first. Throws InputError for a bad cursor, and
// another exception if the file cannot be read.
std::string read_page(const std::string& path, std::string_view cursor);

// A new journal, made of another's pages. It ends where that one did at the first page.
// Throws InputError.
class Copy {
 public:
  explicit Copy(const std::string& path);
  ~Copy();

  struct Next {
    std::string cursor;  // Empty after the last page.
    double part_done = 0;
  };
  Next add(std::string_view page);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::journal
