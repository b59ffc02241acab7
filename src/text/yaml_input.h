#pragma once

#include <array>
#include <cstddef>
#include <streambuf>
#include <string_view>

#include "bidgate/text/value.h"

namespace bidgate::text {

// The text as yaml-cpp reads it, with guards against four of its habits.
//
// It scans to the end of a bracket before it reports anything inside, and keeps some 200 bytes for
// each token meanwhile. So reading throws InputError once it has run too far ahead of its events.
//
// It lets a quote that is never closed swallow the rest, unless the text ends in the middle of a
// line. So the text is given a last comment.
//
// It does not end a line at a lone carriage return, so a first comment would hide the whole file.
//
// It keeps 40 bytes for each list and map that it has ever read. So a long text is cut between
// documents into parts, each for a new parser.
class YamlInput final : public std::streambuf {
 public:
  YamlInput(std::string_view text, const ParseLimits& limits);

  // False when there are no more.
  bool start_next_part();
  int lines_before_part() const { return lines_before_part_; }

  // Call this for each scalar that the parser reports.
  void caught_up(Position position);
  Position last_position() const { return last_position_; }

 private:
  int_type underflow() override;
  std::size_t fill_chunk();

  ParseLimits limits_;
  bool has_nul_;  // Such text is UTF-16, whose bytes are not characters.
  // What is still to be read, in this order.
  std::string_view part_;
  std::string_view ending_;
  std::string_view later_parts_;

  std::array<char, 1024> chunk_{};
  int lines_ = 0;
  int lines_before_part_ = 0;
  Position last_position_{1, 1};
  std::size_t marks_ahead_ = 0;
};

}  // namespace bidgate::text
