#pragma once

#include <string>
#include <vector>

namespace bidgate::bench {

struct Bar {
  std::string name;
  double percent = 0;  // Of the longest that there is room for.
  std::string label;
};

// The last bar is bidgate's.
struct BarGroup {
  std::string heading;
  std::vector<Bar> bars;
};

std::string as_svg(const std::string& title, const std::vector<BarGroup>& groups,
                   std::size_t columns);

}  // namespace bidgate::bench
