#include "bidgate/model/sdl_amounts.h"

#include <array>
#include <utility>

#include "bidgate/model/resources.h"

namespace bidgate {

std::string sdl_cpus(std::int64_t millis) {
  // The Go converter multiplies a double and drops the fraction, so it takes 1.001 for 1000m.
  const auto as_read = static_cast<std::int64_t>(static_cast<double>(millis) / 1000 * 1000);
  return as_read == millis ? format_cpus(millis) : std::to_string(millis) + "m";
}

std::string sdl_size(std::int64_t bytes) {
  using Unit = std::pair<std::int64_t, const char*>;
  constexpr std::array kSdlUnits{Unit{1024 * kGibibyte, "Ti"}, Unit{kGibibyte, "Gi"},
                                 Unit{kMebibyte, "Mi"},        Unit{1'000'000'000, "G"},
                                 Unit{1'000'000, "M"},         Unit{1024, "Ki"}};
  for (const auto& [unit, name] : kSdlUnits) {
    if (bytes >= unit && bytes % unit == 0) return std::to_string(bytes / unit) + name;
  }
  return std::to_string(bytes);
}

}  // namespace bidgate
