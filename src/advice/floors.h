#pragma once

#include <map>
#include <vector>

#include "dial.h"

namespace bidgate::advice {

// Most rules refuse too much of something. A ratio and a replica's minimum can also refuse too
// little, so that less is not always better. This tells the two apart, without looking at a node.
class Floors {
 public:
  explicit Floors(const policy::Settings& settings);

  bool empty() const { return ratios_.empty() && minimums_.empty(); }

  // Whether some rule fails that more of this dial would help.
  bool too_low(const Draft& draft, const Dial& dial) const;

  // The least value from `from` to `to` at which the dial is not too low, if there is one.
  std::optional<std::int64_t> lowest(const Draft& draft, const Dial& dial, std::int64_t from,
                                     std::int64_t to) const;

 private:
  Overcommit overcommit_;
  // By measure, settings with only the bounds that can want more of it.
  std::map<policy::Measure, policy::Settings> ratios_;
  std::map<policy::Measure, policy::Settings> minimums_;
};

}  // namespace bidgate::advice
