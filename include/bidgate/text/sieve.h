#pragma once

// For files whose tree would take many times their size. All of the text is checked as by
// parse_yaml() and parse_json(), with the same errors, but little of it is kept.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "bidgate/text/value.h"

namespace bidgate::text {

// How much of a list or a map is wanted. One with an anchor, and its aliases, stay whole.
enum class Detail : std::uint8_t {
  Outline,  // It is emptied, but for the way to each Sieve::sought key inside.
  Entries,  // Its own items or members. The Sieve is asked about those of a member.
  Whole,
};

struct Sieve {
  // For a member's value. A document's own members have a depth of 1.
  std::function<Detail(std::string_view key, std::size_t depth)> detail_of;
  std::string_view sought;
  // Takes each entry out of a document's `items`, unless they stay whole.
  std::function<void(const Value& item)> on_item;
  // Empty documents are skipped.
  std::function<void(Value document)> on_document;
};

void sift_json(std::string_view text, const ParseLimits& limits, const Sieve& sieve);
void sift_yaml(std::string_view text, const ParseLimits& limits, const Sieve& sieve);

}  // namespace bidgate::text
