#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "bidgate/text/packed_values.h"

namespace bidgate::reports {

// What a plan looks at in a file of YAML or JSON. A dump's tree would take eight times its text,
// so its objects are unpacked one at a time.
struct Documents {
  // Indexes in `values`. The entries that were taken out of its `items` lie just before it.
  struct Manifest {
    std::size_t first_item = 0;
    std::size_t root = 0;
  };

  // Throws InputError with the line and cause.
  explicit Documents(std::string_view text);

  text::PackedValues values;
  std::vector<std::size_t> sdls;
  std::vector<Manifest> manifests;
};

}  // namespace bidgate::reports
