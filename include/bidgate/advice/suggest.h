#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/advice/check.h"

namespace bidgate::advice {

struct Suggestion {
  std::string message;  // "lower `web` from 32 to 22 CPU"
  Draft draft;
  Order order;  // What the hook would get for that draft.
  policy::Price price;
};

struct Suggestions {
  std::vector<Suggestion> found;  // The smallest change first.
  bool complete = true;           // False if the inquiry was cut short.
  std::string why_none;           // If the draft is declined, and none was found.
  // Then, what gets a bid with fewer persistent volumes. It loses data, so it is no suggestion.
  std::optional<Suggestion> last_resort;
};

inline constexpr std::string_view kNoTimeLeft =
    "the search for suggestions ran out of time before it found one, so there may be some";

// Ways to turn a declined draft into one that gets a bid. In each, no changed figure can move one
// step back: 0.001 CPU as the hook sees it, 1Mi, a GPU, a replica, an IP, or 1 of an SDL's amount.
Suggestions suggest(const Draft& draft, const Inquiry& inquiry);

}  // namespace bidgate::advice
