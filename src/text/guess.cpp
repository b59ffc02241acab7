#include "bidgate/text/guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "bidgate/text/strings.h"

namespace bidgate::text {
namespace {

constexpr std::size_t kLongestWord = 100;
constexpr std::size_t kShortestPart = 3;

// So that maxStaleness and max-staleness both equal max_staleness.
std::string bare(std::string_view word) {
  std::string letters = lower(word);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

// Counts insertions, deletions, replacements, and swaps of neighbours.
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = edits[i][j];
      if (i == 0 || j == 0) {
        best = i + j;
        continue;
      }
      best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                       edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits[a.size()][b.size()];
}

}  // namespace

std::optional<std::string_view> guess(std::string_view word,
                                      std::span<const std::string_view> candidates) {
  if (word.size() > kLongestWord) return std::nullopt;
  const std::string typed = bare(word);
  std::optional<std::string_view> best;
  std::size_t fewest = kLongestWord * 2;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > kLongestWord) continue;
    const std::string meant = bare(candidate);
    const std::size_t edits = edits_between(typed, meant);
    const bool slip = edits <= std::max(typed.size(), meant.size()) / 3;
    const bool part = std::min(typed.size(), meant.size()) >= kShortestPart &&
                      (meant.find(typed) != meant.npos || typed.find(meant) != typed.npos);
    if ((slip || part) && edits < fewest) {
      best = candidate;
      fewest = edits;
    }
  }
  return best;
}

std::string hint(std::string_view word, std::span<const std::string_view> candidates) {
  if (const auto meant = guess(word, candidates)) return "did you mean " + in_quotes(*meant) + "?";
  if (candidates.empty()) return "none is expected here";
  return printable(fmt::format("expected one of {}", fmt::join(candidates, ", ")));
}

}  // namespace bidgate::text
