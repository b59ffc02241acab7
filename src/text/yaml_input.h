#pragma once

#include <cstddef>
#include <streambuf>
#include <string>
#include <string_view>

#include "bidgate/text/value.h"

namespace bidgate::text {

// The text as yaml-cpp reads it, with guards against three of its habits.
//
// It scans to the end of a bracket before it reports anything inside, and keeps some 200 bytes for
// each token meanwhile. So reading throws InputError once it has run too far ahead of its events.
//
// It lets a quote that is never closed swallow the rest, unless the text ends in the middle of a
// line. So the text is given a last comment.
//
// It does not end a line at a lone carriage return, so a first comment would hide the whole file.
class YamlInput final : public std::streambuf {
 public:
  YamlInput(std::string_view text, const ParseLimits& limits);

  // Call this for each scalar that the parser reports.
  void caught_up(Position position);
  Position last_position() const { return last_position_; }

 private:
  int_type underflow() override;

  std::string text_;
  ParseLimits limits_;
  Position last_position_{1, 1};
  std::size_t marks_ahead_ = 0;
};

}  // namespace bidgate::text
