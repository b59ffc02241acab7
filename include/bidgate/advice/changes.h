#pragma once

#include <string>

#include "bidgate/model/draft.h"

namespace bidgate::advice {

// How one draft differs from another.
struct Changes {
  std::string message;  // In the author's own names and units.
  std::string kind;     // The same for changes that differ only in how far they go.
  double size = 0;      // For ranking. Halving one figure is 0.5.
};

// Whether `to` has the services and volumes of `from`, so that they can be compared.
bool same_layout(const Draft& from, const Draft& to);

Changes changes_between(const Draft& from, const Draft& to);

}  // namespace bidgate::advice
