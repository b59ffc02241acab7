#pragma once

#include "shelf.h"

namespace bidgate::planner::packing {

// The most valuable contents for one bin. It keeps its buffers between calls.
class Knapsack {
 public:
  struct Answer {
    Pattern pattern;  // Empty if none was found that is worth more than `beat`.
    double value = 0;
    double bound = 0;  // No contents are worth more, even if the search was cut short.
  };

  explicit Knapsack(const Shelf& shelf) : shelf_(shelf) {}

  Answer solve(std::size_t bin, const std::vector<double>& values, const Counts& available,
               double beat, std::int64_t steps) {
    return fill(bin, shelf_.capacity(bin), values, available, beat, steps);
  }

  // For when solve() finds nothing, and cannot rule it out. It splits the problem, the part with
  // the highest bound first, until it finds a pattern, the bound is `close`, or `parts` runs out.
  Answer prove(std::size_t bin, const std::vector<double>& values, const Counts& available,
               double beat, double close, std::int64_t& parts);

 private:
  struct Candidate {
    std::size_t item = 0;
    double value = 0;
    double most = 0;
    Vector share{};      // Of the bin, in each dimension that it could fill.
    double weight = 0;   // Its share, at the prices that relax() found for those dimensions.
    double relaxed = 0;  // How many of it the relaxation takes.
    Vector density{};    // Its value for a unit of each of those dimensions.
    std::int64_t taken = 0;
  };

  struct Option {
    Candidate* candidate = nullptr;
    std::int64_t fit = 0;
  };

  Answer fill(std::size_t bin, const Vector& capacity, const std::vector<double>& values,
              const Counts& available, double beat, std::int64_t steps);
  Part worst_fraction() const;
  void gather(std::size_t bin, const std::vector<double>& values, const Counts& available);
  double relax(double beat);
  void rank();
  double hope(std::size_t from, const Vector& room) const;
  void search(std::size_t from, const Vector& room, double value);

  const Shelf& shelf_;
  std::vector<Candidate> candidates_;
  std::vector<Option> options_;
  std::array<std::size_t, kDimensions> binding_{};
  std::size_t rows_ = 0;
  Vector capacity_{};
  Vector prices_{};
  Answer best_;
  double beat_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace bidgate::planner::packing
