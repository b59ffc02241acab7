#pragma once

#include <map>
#include <optional>
#include <span>

#include "dial.h"
#include "judge.h"

namespace bidgate::advice {

// Turns dials as near to their values in a goal as the rules allow. A suggestion's goal is the
// tenant's own draft, and the capacity's is the largest replica that the chain allows.
class Tuner {
 public:
  Tuner(Judge& judge, Draft goal);

  const std::vector<Dial>& dials() const { return dials_; }

  // The value nearest the goal at which the draft passes, with no other dial moved. GPUs, IPs
  // and counts are only tried up to the goal.
  std::optional<std::int64_t> nearest(const Draft& draft, const Dial& dial, Excuse excuse);

  // Moves each dial of a draft that passes back towards the goal, until none can move.
  Draft tighten(Draft draft);

  // The rest work on a base: a draft whose values are lower bounds, raised where they are too low.
  // They all excuse the price.
  Draft raised(Draft base);
  bool works(const Draft& base) { return judge_.passes(raised(base), Excuse::Price); }
  // Raises a dial of a base that works, and keeps it working.
  void advance(Draft& base, const Dial& dial);
  // Takes as many dials as it can all the way to the goal, and then the others in step, so that
  // no service is starved for the sake of another.
  void advance_together(Draft& base, std::span<const Dial> dials);

 private:
  // Most rules refuse too much of something. A ratio and a replica's minimum can also refuse too
  // little, so that less is not always better. This tells the two apart, without looking at a node.
  bool too_low(const Draft& draft, const Dial& dial) const;
  // The least value from `from` to `to` at which the dial is not too low, if there is one.
  std::optional<std::int64_t> lowest(const Draft& draft, const Dial& dial, std::int64_t from,
                                     std::int64_t to) const;
  std::optional<std::int64_t> nearest_whole(const Draft& draft, const Dial& dial, Excuse excuse);
  void restore(Draft& base, std::span<const Dial> dials, std::vector<Dial>& left);

  Judge& judge_;
  Draft goal_;
  std::vector<Dial> dials_;
  // By measure, settings with only the bounds that can want more of it.
  std::map<policy::Measure, policy::Settings> floors_;
};

}  // namespace bidgate::advice
