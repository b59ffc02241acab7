#include "yaml_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/text/strings.h"
#include "tree_builder.h"

namespace bidgate::text {
namespace {

// Inside a bracket, no two tokens follow each other without one of these.
bool is_mark(char c) {
  return std::string_view("[]{},:?\"'!&*#").find(c) != std::string_view::npos;
}

std::size_t length_of_first_part(std::string_view text) {
  constexpr std::size_t kLeastBytes = std::size_t{256} << 10;
  constexpr std::string_view kStart = "\n---";
  for (std::size_t at = kLeastBytes; (at = text.find(kStart, at)) != std::string_view::npos; ++at) {
    if (trim(text.substr(at + kStart.size(), 1)).empty()) return at + 1;
  }
  return text.size();
}

}  // namespace

YamlInput::YamlInput(std::string_view text, const ParseLimits& limits)
    : limits_(limits), has_nul_(text.find('\0') != std::string_view::npos), later_parts_(text) {}

bool YamlInput::start_next_part() {
  if (later_parts_.empty()) return false;
  part_ =
      later_parts_.substr(0, has_nul_ ? later_parts_.size() : length_of_first_part(later_parts_));
  later_parts_.remove_prefix(part_.size());
  if (!later_parts_.empty()) {
    ending_ = "...\n#";  // It ends whatever is open, as the next part's "---" would.
  } else if (part_.ends_with('\n') || (part_.ends_with('\r') && !has_nul_)) {
    ending_ = "#";
  } else {
    ending_ = trim(part_.substr(part_.size() - 1)).empty() ? "\n#" : "";
  }
  lines_before_part_ = lines_;
  setg(chunk_.data(), chunk_.data(), chunk_.data() + fill_chunk());
  return true;
}

void YamlInput::caught_up(Position position) {
  last_position_ = position;
  marks_ahead_ = 0;
}

YamlInput::int_type YamlInput::underflow() {
  char* const start = chunk_.data();
  char* const end = start + fill_chunk();
  if (start == end) return traits_type::eof();

  marks_ahead_ += std::count_if(start, end, is_mark);
  if (marks_ahead_ > limits_.max_values) {
    fail_at(last_position_,
            fmt::format("too many values, or nesting is too deep: the limits are {} values and "
                        "marks of punctuation, and {} levels",
                        limits_.max_values, limits_.max_depth));
  }
  setg(start, start, end);
  return traits_type::to_int_type(*start);
}

std::size_t YamlInput::fill_chunk() {
  const std::size_t size = part_.copy(chunk_.data(), chunk_.size());
  const std::string_view taken = part_.substr(0, has_nul_ ? 0 : size);
  for (std::size_t at = 0; (at = taken.find('\r', at)) != std::string_view::npos; ++at) {
    if (!part_.substr(at).starts_with("\r\n")) chunk_.at(at) = '\n';
  }
  lines_ += static_cast<int>(std::count(chunk_.data(), chunk_.data() + size, '\n'));
  part_.remove_prefix(size);
  const std::size_t more = ending_.copy(chunk_.data() + size, chunk_.size() - size);
  ending_.remove_prefix(more);
  return size + more;
}

}  // namespace bidgate::text
