#pragma once

#include <string>
#include <vector>

#include "bidgate/model/draft.h"

namespace bidgate::advice {

// How one draft differs from another.
struct Changes {
  std::string message;  // In the author's own names and units.
  std::string kind;     // The same for changes that differ only in how far they go.
  double size = 0;      // For ranking. Halving one figure is 0.5.
};

// "`web`", or "the profile `small`" for several services that share it.
std::string profile_name(const Draft& draft, const std::vector<std::size_t>& services);

// "the volume `data`", or for the hook's JSON "`storage[1]`".
std::string volume_name(const Draft& draft, std::size_t service, std::size_t volume);

// Whether `to` has the services and volumes of `from`, so that they can be compared.
bool same_layout(const Draft& from, const Draft& to);

Changes changes_between(const Draft& from, const Draft& to);

}  // namespace bidgate::advice
