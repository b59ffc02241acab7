#include "cut_short.h"

#include <algorithm>
#include <vector>

#include "bidgate/text/strings.h"

namespace bidgate::config {

bool lost_its_end(std::string_view text, std::string_view before) {
  if (text.empty()) return false;  // It is refused as it is.
  if (before.ends_with('\n') && !text.ends_with('\n')) return true;
  std::string_view last_key;
  for (const std::string_view line : text::split(before, '\n')) {
    const std::size_t colon = line.substr(0, line.find('#')).find(':');
    if (colon != line.npos) last_key = text::trim(line.substr(0, colon + 1));
  }
  return text.find(last_key) == text.npos;
}

bool breaks_off_in_a_word(std::string_view text, std::string_view before) {
  const std::string_view last = text.substr(text.rfind('\n') + 1);
  if (text::trim(last).empty()) return false;
  // The writer may have been changing that very number, so any digits stand for its own.
  constexpr std::string_view kDigits = "0123456789";
  const std::string_view stem = last.substr(0, last.find_last_not_of(kDigits) + 1);
  const std::vector<std::string_view> lines = text::split(before, '\n');
  bool went_on = false;
  for (const std::string_view& line : lines) {
    const std::size_t number_ends =
        std::min(line.find_first_not_of(kDigits, stem.size()), line.size());
    if (!line.starts_with(stem) || number_ends < last.size()) continue;
    if (text::trim(line.substr(last.size(), 1)).empty()) return false;
    // A last line that had no newline either may just have been edited.
    went_on = went_on || &line != &lines.back();
  }
  return went_on;
}

}  // namespace bidgate::config
