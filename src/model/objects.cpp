#include "bidgate/model/objects.h"

namespace bidgate {

std::string_view name_of(Exclusion exclusion) {
  constexpr std::array kNames{"",          "absent",  "not_ready", "cordoned",
                              "not_akash", "tainted", "unreadable"};
  return kNames.at(static_cast<std::size_t>(exclusion));
}

}  // namespace bidgate
