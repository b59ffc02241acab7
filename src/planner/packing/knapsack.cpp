#include "knapsack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace bidgate::planner::packing {
namespace {

constexpr double kTinyValue = 1e-10;
constexpr double kEndless = std::numeric_limits<double>::infinity();

double dot(const Vector& a, const Vector& b, std::size_t rows) {
  double sum = 0;
  for (std::size_t row = 0; row < rows; ++row) sum += a[row] * b[row];
  return sum;
}

// An item is of no use if another is no larger, is worth as much, and cannot run out.
Counts without_outclassed(const Shelf& shelf, std::size_t bin, const std::vector<double>& values,
                          Counts available) {
  for (std::size_t better = 0; better < shelf.items(); ++better) {
    const std::int64_t fit = shelf.copies_in_bin(better, bin, available[better] + 1);
    if (fit == 0 || fit > available[better]) continue;
    for (std::size_t item = 0; item < shelf.items(); ++item) {
      if (item != better && values[item] <= values[better] &&
          shelf.copies(better, shelf.size(item), 1) == 1) {
        available[item] = 0;
      }
    }
  }
  return available;
}

}  // namespace

Knapsack::Answer Knapsack::prove(std::size_t bin, const std::vector<double>& values,
                                 const Counts& available, double beat, double close,
                                 std::int64_t& parts) {
  struct Branch {
    Pattern fixed;
    Counts available;
  };
  constexpr std::int64_t kSteps = 100;
  std::multimap<double, Branch, std::greater<>> open;
  open.emplace(kEndless, Branch{{}, without_outclassed(shelf_, bin, values, available)});
  for (; !open.empty() && open.begin()->first > close && parts > 0; --parts) {
    auto entry = open.extract(open.begin());
    Branch& fewer = entry.mapped();
    const double fixed = worth(fewer.fixed, values);
    if (fixed > beat) return {fewer.fixed, fixed, kEndless};
    const Vector room = shelf_.room_left(bin, fewer.fixed);
    Answer answer = fill(bin, room, values, fewer.available, beat - fixed, kSteps);
    if (!answer.pattern.empty()) {
      for (const Part& part : fewer.fixed) add(answer.pattern, part.item, part.count);
      return {std::move(answer.pattern), fixed + answer.value, kEndless};
    }
    const double bound = std::min(entry.key(), fixed + answer.bound);
    if (bound <= beat * (1 + 10 * kTinyValue)) continue;

    const auto [item, count] = worst_fraction();
    if (shelf_.copies(item, room, std::min(count, fewer.available[item])) == count) {
      Branch more = fewer;
      add(more.fixed, item, count);
      more.available[item] -= count;
      open.emplace(bound, std::move(more));
    }
    fewer.available[item] = count - 1;
    open.emplace(bound, std::move(fewer));
  }
  return {{}, 0, open.empty() ? beat * (1 + 10 * kTinyValue) : open.begin()->first};
}

// The most valuable item of which the last relaxation took a fraction, rounded up.
Part Knapsack::worst_fraction() const {
  const Candidate& worst = *std::ranges::max_element(candidates_, {}, [](const Candidate& one) {
    return std::pair(std::abs(one.relaxed - std::round(one.relaxed)) > 1e-6, one.value);
  });
  return {worst.item,
          static_cast<std::int64_t>(std::clamp(std::ceil(worst.relaxed), 1.0, worst.most))};
}

Knapsack::Answer Knapsack::fill(std::size_t bin, const Vector& capacity,
                                const std::vector<double>& values, const Counts& available,
                                double beat, std::int64_t steps) {
  capacity_ = capacity;
  gather(bin, values, available);
  best_ = {};
  beat_ = beat;
  const double relaxed = relax(beat);
  if (relaxed <= beat) return {{}, 0, relaxed};
  rank();
  steps += std::ssize(candidates_);

  // A bin of many small items has too many patterns to try, and the best are near the relaxation.
  Vector room = capacity_;
  double value = 0;
  for (Candidate& one : candidates_) {
    one.taken = shelf_.copies(
        one.item, room, static_cast<std::int64_t>(std::max(one.relaxed - 1 + kTinyValue, 0.0)));
    room = shelf_.less(room, one.item, one.taken);
    value += one.value * static_cast<double>(one.taken);
  }
  if (value > 0) {
    steps_ = steps;
    search(0, room, value);
    for (Candidate& one : candidates_) one.taken = 0;
    if (!best_.pattern.empty() && steps_ <= 0) return {best_.pattern, best_.value, relaxed};
  }
  steps_ = steps;
  search(0, capacity_, 0);
  best_.bound = steps_ > 0 ? std::min(relaxed, beat_ * (1 + kTinyValue)) : relaxed;
  return std::move(best_);
}

void Knapsack::gather(std::size_t bin, const std::vector<double>& values, const Counts& available) {
  candidates_.clear();
  Vector spare = capacity_;
  for (std::size_t item = 0; item < shelf_.items(); ++item) {
    if (values[item] <= 0 || available[item] == 0 || !shelf_.allows(bin, item)) continue;
    const std::int64_t most = shelf_.copies(item, capacity_, available[item]);
    if (most == 0) continue;
    candidates_.push_back({item, values[item], static_cast<double>(most)});
    spare = shelf_.less(spare, item, most);
  }
  rows_ = 0;
  for (std::size_t at = 0; at < shelf_.dimensions(); ++at) {
    if (spare[at] >= 0) continue;
    const double scale = 1 / capacity_[at];
    for (Candidate& one : candidates_) one.share[rows_] = shelf_.size(one.item)[at] * scale;
    binding_[rows_++] = at;
  }
}

// The simplex method with bounded variables, on one row for each dimension that can fill up. The
// result is the Lagrangian bound of its prices, which holds whether or not it has converged.
double Knapsack::relax(double beat) {
  const std::size_t count = candidates_.size();
  std::array<Vector, kDimensions> inverse{};
  std::array<std::size_t, kDimensions> basis{};  // From `count` up, the rows' slacks.
  Vector level{};
  prices_ = {};
  for (std::size_t row = 0; row < rows_; ++row) {
    inverse[row][row] = level[row] = 1;
    basis[row] = count + row;
  }

  for (std::size_t pivots = 0; pivots < 4 * count + 20; ++pivots) {
    std::size_t entering = 0;
    double gain = 0;
    double bound = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const Candidate& one = candidates_[at];
      const double profit = (one.value - dot(prices_, one.share, rows_)) * one.most;
      bound += std::max(profit, 0.0);
      const double step = one.relaxed > 0 ? -profit : profit;
      if (step > gain) gain = step, entering = at;
    }
    for (std::size_t row = 0; row < rows_; ++row) {
      bound += std::max(prices_[row], 0.0);
      if (-prices_[row] > gain) gain = -prices_[row], entering = count + row;
    }
    if (bound <= beat) return bound;
    if (gain <= bound * kTinyValue) break;

    const bool slack = entering >= count;
    const double sign = !slack && candidates_[entering].relaxed > 0 ? -1 : 1;
    double move = slack ? kEndless : candidates_[entering].most;
    std::optional<std::size_t> leaving;
    Vector column{};
    for (std::size_t row = 0; row < rows_; ++row) {
      column[row] = slack ? inverse[row][entering - count]
                          : dot(inverse[row], candidates_[entering].share, rows_);
      const double fall = sign * column[row];
      if (std::abs(fall) < kTinyValue || (fall < 0 && basis[row] >= count)) continue;
      const double limit = (level[row] - (fall > 0 ? 0 : candidates_[basis[row]].most)) / fall;
      if (limit < move) move = limit, leaving = row;
    }
    if (move == kEndless) break;
    for (std::size_t row = 0; row < rows_; ++row) level[row] -= sign * column[row] * move;
    if (!leaving) {
      candidates_[entering].relaxed = sign > 0 ? move : 0;
      continue;
    }

    const std::size_t out = *leaving;
    if (basis[out] < count && sign * column[out] < 0) {
      candidates_[basis[out]].relaxed = candidates_[basis[out]].most;
    }
    level[out] = sign * move + (slack ? 0 : std::exchange(candidates_[entering].relaxed, 0));
    basis[out] = entering;
    const double profit = slack ? gain : sign * gain / candidates_[entering].most;
    for (std::size_t at = 0; at < rows_; ++at) {
      inverse[out][at] /= column[out];
      prices_[at] += profit * inverse[out][at];
      for (std::size_t row = 0; row < rows_; ++row) {
        if (row != out) inverse[row][at] -= column[row] * inverse[out][at];
      }
    }
  }

  double bound = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (basis[row] < count) candidates_[basis[row]].relaxed = level[row];
    bound += prices_[row] = std::max(prices_[row], 0.0);
  }
  for (Candidate& one : candidates_) {
    one.weight = dot(prices_, one.share, rows_);
    bound += std::max(one.value - one.weight, 0.0) * one.most;
  }
  return bound;
}

void Knapsack::rank() {
  std::ranges::sort(candidates_, {}, [](const Candidate& one) {
    return std::pair(one.weight / one.value, one.item);
  });
  for (std::size_t row = 0; row < rows_; ++row) prices_[row] /= capacity_[binding_[row]];
  options_.clear();
  for (Candidate& one : candidates_) {
    options_.push_back({&one, 0});
    for (std::size_t row = 0; row < rows_; ++row) {
      const double size = shelf_.size(one.item)[binding_[row]];
      one.density[row] = size > 0 ? one.value / size : kEndless;
    }
  }
}

// The most that the options from `from` on could add, if the dimensions were one, at their prices.
double Knapsack::hope(std::size_t from, const Vector& room) const {
  double weight_left = 0;
  for (std::size_t row = 0; row < rows_; ++row) weight_left += prices_[row] * room[binding_[row]];
  double value = 0;
  for (; from < options_.size(); ++from) {
    const Candidate& one = *options_[from].candidate;
    const auto fit = static_cast<double>(options_[from].fit);
    if (one.weight * fit > weight_left) return value + one.value * weight_left / one.weight;
    weight_left -= one.weight * fit;
    value += one.value * fit;
  }
  return value;
}

// Tries the options from `from` on. Those that still fit are stacked up for the next level.
void Knapsack::search(std::size_t from, const Vector& room, double value) {
  if (value > beat_) {
    beat_ = best_.value = value;
    best_.pattern.clear();
    for (const Candidate& one : candidates_) {
      if (one.taken > 0) best_.pattern.push_back({one.item, one.taken});
    }
  }
  const std::size_t first = options_.size();
  Vector densest{};
  for (; from < first; ++from) {
    Candidate& one = *options_[from].candidate;
    const auto fit = shelf_.copies(one.item, room, static_cast<std::int64_t>(one.most) - one.taken);
    if (fit == 0) continue;
    options_.push_back({&one, fit});
    for (std::size_t row = 0; row < rows_; ++row) {
      densest[row] = std::max(densest[row], one.density[row]);
    }
  }
  double ceiling = kEndless;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (densest[row] < kEndless) ceiling = std::min(ceiling, densest[row] * room[binding_[row]]);
  }

  for (std::size_t at = first; at < options_.size() && steps_ > 0; ++at) {
    if (value + std::min(hope(at, room), ceiling) <= beat_ * (1 + kTinyValue)) break;
    Candidate& one = *options_[at].candidate;
    for (std::int64_t count = options_[at].fit; count > 0; --count) {
      const Vector rest = shelf_.less(room, one.item, count);
      const double with = value + one.value * static_cast<double>(count);
      // The options are in falling order of value for weight, so fewer would not do better.
      if (with + hope(at + 1, rest) <= beat_ * (1 + kTinyValue) || --steps_ <= 0) break;
      one.taken += count;
      search(at + 1, rest, with);
      one.taken -= count;
    }
  }
  options_.resize(first);
}

}  // namespace bidgate::planner::packing
