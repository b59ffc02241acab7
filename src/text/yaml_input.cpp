#include "yaml_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/text/strings.h"
#include "tree_builder.h"

namespace bidgate::text {
namespace {

constexpr std::ptrdiff_t kChunkBytes = 1024;

// Inside a bracket, no two tokens follow each other without one of these.
bool is_mark(char c) {
  return std::string_view("[]{},:?\"'!&*#").find(c) != std::string_view::npos;
}

}  // namespace

YamlInput::YamlInput(std::string_view text, const ParseLimits& limits)
    : text_(text), limits_(limits) {
  // Text with a NUL is UTF-16, whose bytes are not characters.
  if (text.find('\0') == std::string_view::npos) {
    for (std::size_t at = 0; (at = text_.find('\r', at)) != std::string::npos; ++at) {
      if (text_[at + 1] != '\n') text_[at] = '\n';
    }
  }
  if (!text.empty() && trim(text.substr(text.size() - 1)).empty()) {
    text_ += text_.ends_with('\n') ? "#" : "\n#";
  }
  setg(text_.data(), text_.data(), text_.data() + std::min(std::ssize(text_), kChunkBytes));
}

void YamlInput::caught_up(Position position) {
  last_position_ = position;
  marks_ahead_ = 0;
}

YamlInput::int_type YamlInput::underflow() {
  char* const start = egptr();
  char* const end = start + std::min(text_.data() + text_.size() - start, kChunkBytes);
  if (start == end) return traits_type::eof();

  marks_ahead_ += std::count_if(start, end, is_mark);
  if (marks_ahead_ > limits_.max_values) {
    fail_at(last_position_,
            fmt::format("too many values, or nesting is too deep: the limits are {} values and "
                        "marks of punctuation, and {} levels",
                        limits_.max_values, limits_.max_depth));
  }
  setg(text_.data(), start, end);
  return traits_type::to_int_type(*start);
}

}  // namespace bidgate::text
