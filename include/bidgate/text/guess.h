#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace bidgate::text {

// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> guess(std::string_view word,
                                      std::span<const std::string_view> candidates);

// `did you mean "memory"?`, or else `expected one of cpu, memory, gpu`.
std::string hint(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace bidgate::text
