#pragma once

#include "greedy.h"

namespace bidgate::planner::packing {

// Items of similar size, grouped so that a problem with thousands of them has a few hundred.
class Classes {
 public:
  // Some bin for sale must take each item.
  Classes(const Shelf& shelf, std::size_t at_most);

  // With each class as its mean item. A packing of this is a guide for the real items.
  Problem typical() const { return reduced(false); }
  // With each class as no larger than any of its items, so that a bound for this holds for them.
  Problem easiest() const { return reduced(true); }

  // Puts real items in the places that the guide has for their class, as far as they fit.
  Partial follow(const std::vector<Filled>& guide) const;

 private:
  Problem reduced(bool easiest) const;

  const Shelf& shelf_;
  std::vector<std::vector<std::size_t>> members_;
};

}  // namespace bidgate::planner::packing
