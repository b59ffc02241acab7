#pragma once

#include <random>

#include "shelf.h"

namespace bidgate::planner::packing {

// The most valuable contents for a bin. It refers to `available`, whose counts may fall.
class Knapsack {
 public:
  // Worth is counted for each tick of a bin's price, or in whole for a bin that is owned.
  struct Answer {
    std::vector<Filled> found;  // Each is worth more than `beat`, and than the one before.
    double bound = 0;           // No contents are worth more, even if the search was cut short.
  };

  Knapsack(const Shelf& shelf, const Counts& available);

  // What each item is worth. None may be below zero.
  void set_values(const std::vector<double>& values);
  // Lowers the values of its items until it is worth its price, so that searches turn to others.
  void discount(const Filled& filled);

  // Branch and bound over all the bins at once. With no splits, it rounds each one's relaxation.
  Answer solve(std::span<const std::size_t> bins, double beat, std::int64_t splits);
  Answer solve(std::size_t bin, double beat, std::int64_t splits) {
    return solve({&bin, 1}, beat, splits);
  }
  // A short search, with nothing to beat.
  Answer fill(std::size_t bin);

  // Swaps an item or two for others, `tries` times, and keeps each swap that adds value.
  void improve(Filled& filled, int tries);

  // A price for the whole of each dimension of the bin, at which no item that it takes costs less
  // than its value. Their sum is the least that does this.
  Vector prices_of(std::size_t bin);

 private:
  // Some of the patterns of a bin.
  struct Branch {
    std::size_t bin = 0;
    Pattern fixed;
    Pattern open;  // The most that may be added of each item.
  };

  struct Candidate {
    std::size_t item = 0;
    double value = 0;
    double most = 0;
    Vector share{};      // Of the room, in each dimension that could fill up.
    double profit = 0;   // Its value less its share, at the prices that relax() found.
    double relaxed = 0;  // How many of it the relaxation takes.
  };

  // Most of a plan's time goes here, and -O2 alone leaves the shelf's small functions as calls.
  [[gnu::flatten]] void gather(const Branch& branch, std::int64_t overfill = 0);
  [[gnu::flatten]] double relax(double beat);
  [[gnu::flatten]] Filled round_down(const Branch& branch) const;
  [[gnu::flatten]] double top_up(Filled& filled, Vector& room, std::size_t barred,
                                 std::size_t skip) const;

  std::array<Branch, 2> split(const Branch& branch, double slack) const;
  std::size_t draw(std::size_t below) { return random_() % below; }

  const Shelf& shelf_;
  const Counts& available_;
  std::vector<double> values_;
  std::vector<std::pair<Outline, std::size_t>> ranked_;  // The most valuable item first.
  // Clearing these whole for each branch would cost more than using them. So what lies beyond the
  // rows and the candidates is left over from earlier ones.
  std::vector<Candidate> slots_;
  std::span<Candidate> candidates_;  // The first of the slots.
  std::size_t rows_ = 0;
  std::array<std::size_t, kDimensions> binding_{};  // The dimension of each row.
  std::array<std::size_t, kDimensions> basis_{};    // Past the candidates come the rows' slacks.
  std::array<Vector, kDimensions> inverse_{};
  Vector level_{};
  Vector column_{};
  Vector prices_{};
  Filled trial_;
  std::minstd_rand random_;  // Its numbers are the same everywhere.
};

}  // namespace bidgate::planner::packing
