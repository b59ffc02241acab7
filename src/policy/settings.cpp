#include "bidgate/policy/settings.h"

namespace bidgate::policy {

std::int64_t Portion::of(std::int64_t whole) const {
  if (!millionths) return value;
  // In two parts, to stay within 64 bits.
  return whole / kMillion * value + whole % kMillion * value / kMillion;
}

}  // namespace bidgate::policy
