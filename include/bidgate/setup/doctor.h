#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/setup/facts.h"

namespace bidgate::setup {

// From good to bad. A failure stops bidgate's bids on some orders, or would once it is switched on.
enum class Verdict : std::uint8_t { Ok, Unknown, Warn, Fail };

inline std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"ok", "unknown", "warn", "fail"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

struct Finding {
  Verdict verdict = Verdict::Ok;
  std::string message;
  Strings cure;  // Commands, to be run in this order from bidgate's source folder.
  std::string check;
};

// One for each check that applies, and then one for each of the daemon's own that is not ok.
std::vector<Finding> diagnose(const Facts& facts);

}  // namespace bidgate::setup
