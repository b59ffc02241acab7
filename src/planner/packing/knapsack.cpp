#include "knapsack.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>

namespace bidgate::planner::packing {
namespace {

constexpr double kTinyValue = 1e-10;
constexpr int kRoundingTries = 5;
constexpr std::size_t kMostSkipped = 12;
constexpr std::size_t kUsualParts = 8;
constexpr std::int64_t kSplitsTimesKinds = 3000;
constexpr double kEndless = std::numeric_limits<double>::infinity();

void clear(Vector& vector, std::size_t dimensions) {
  for_dimensions(dimensions, [&](std::size_t at) { vector[at] = 0; });
}

}  // namespace

Knapsack::Knapsack(const Shelf& shelf, const Counts& available)
    : shelf_(shelf), available_(available) {
  for (std::size_t item = 0; item < shelf.items(); ++item) {
    if (available[item] > 0) ranked_.emplace_back(shelf.outline(shelf.size(item)), item);
  }
  slots_.resize(ranked_.size());
}

void Knapsack::set_values(const std::vector<double>& values) {
  values_ = values;
  std::ranges::sort(ranked_, {},
                    [&](const auto& one) { return std::pair(-values_[one.second], one.second); });
}

void Knapsack::discount(const Filled& filled) {
  const double scale = shelf_.ticks(filled.bin) / worth(filled.pattern, values_);
  for (const Part& part : filled.pattern) values_[part.item] *= scale;
}

Knapsack::Answer Knapsack::solve(std::span<const std::size_t> bins, double beat,
                                 std::int64_t splits) {
  Answer answer;
  std::multimap<double, Branch, std::greater<>> waiting;  // By bound.
  const auto visit = [&](const Branch& branch, int tries) {
    const double price = std::max(shelf_.ticks(branch.bin), 1.0);
    const double fixed = worth(branch.fixed, values_);
    gather(branch);
    const double bound = (fixed + relax(beat * price - fixed)) / price;
    if (bound > beat) {
      Filled filled = round_down(branch);
      improve(filled, tries);
      if (const double got = worth(filled.pattern, values_) / price; got > beat) {
        beat = got * (1 + kTinyValue);
        answer.found.push_back(std::move(filled));
      }
    }
    const bool goes_on = bound > beat && splits > 0 && !candidates_.empty();
    answer.bound = std::max(answer.bound, goes_on ? beat : bound);
    if (!goes_on) return;
    for (Branch& half : split(branch, (bound - beat) * price))
      waiting.emplace(bound, std::move(half));
  };

  Branch whole;
  whole.open.reserve(ranked_.size());
  for (const auto& [outline, item] : ranked_) {
    if (values_[item] > 0 && available_[item] > 0) whole.open.push_back({item, available_[item]});
  }
  for (const std::size_t bin : bins) {
    whole.bin = bin;
    visit(whole, kRoundingTries);
  }
  for (; splits > 0 && !waiting.empty() && waiting.begin()->first > beat; --splits) {
    visit(waiting.extract(waiting.begin()).mapped(), 0);
  }
  if (!waiting.empty()) answer.bound = std::max(answer.bound, waiting.begin()->first);
  return answer;
}

Knapsack::Answer Knapsack::fill(std::size_t bin) {
  // A split takes time for each kind of item.
  return solve(bin, 0, kSplitsTimesKinds / (std::ssize(ranked_) + 50));
}

void Knapsack::improve(Filled& filled, int tries) {
  Vector room = shelf_.room_left(filled.bin, filled.pattern);
  top_up(filled, room, shelf_.items(), 0);
  for (; tries > 0 && !filled.pattern.empty(); --tries) {
    trial_ = filled;
    Vector rest = room;
    double lost = 0;
    std::size_t dropped = 0;
    for (auto drops = 1 + draw(2); drops > 0 && !trial_.pattern.empty(); --drops) {
      const auto part =
          trial_.pattern.begin() + static_cast<std::ptrdiff_t>(draw(trial_.pattern.size()));
      dropped = part->item;
      lost += values_[dropped];
      shelf_.use(rest, dropped, -1);
      if (--part->count == 0) trial_.pattern.erase(part);
    }
    const std::size_t skip = draw(2) == 0 ? draw(kMostSkipped) : 0;
    if (top_up(trial_, rest, dropped, skip) <= lost + kTinyValue) continue;
    std::swap(filled, trial_);
    room = rest;
  }
}

Vector Knapsack::prices_of(std::size_t bin) {
  Branch unlimited{bin};
  for (const auto& [outline, item] : ranked_) unlimited.open.push_back({item, INT32_MAX});
  gather(unlimited, 1);
  relax(-1);
  Vector prices{};
  for (std::size_t row = 0; row < rows_; ++row) prices[binding_[row]] = prices_[row];
  return prices;
}

// Adds the most valuable items that fit, but for the first `skip` of them, and gives their worth.
double Knapsack::top_up(Filled& filled, Vector& room, std::size_t barred, std::size_t skip) const {
  double gain = 0;
  Outline space = shelf_.outline(room);
  const auto may_fit = [&](const auto& one) { return shelf_.may_fit(one.first, space); };
  for (auto next = ranked_.begin();
       (next = std::find_if(next, ranked_.end(), may_fit)) != ranked_.end(); ++next) {
    const std::size_t item = next->second;
    if (available_[item] == 0 || item == barred || !shelf_.allows(filled.bin, item)) continue;
    if (skip > 0) {
      --skip;
      continue;
    }
    const auto held = std::ranges::find(filled.pattern, item, &Part::item);
    const std::int64_t count = shelf_.copies(
        item, room, available_[item] - (held == filled.pattern.end() ? 0 : held->count));
    if (count <= 0) continue;
    add(filled.pattern, item, count);
    shelf_.use(room, item, count);
    space = shelf_.outline(room);
    gain += values_[item] * static_cast<double>(count);
  }
  return gain;
}

// The relaxation may take `overfill` more copies of an item than fit.
void Knapsack::gather(const Branch& branch, std::int64_t overfill) {
  const Vector room = shelf_.room_left(branch.bin, branch.fixed);
  Vector spare = room;
  std::size_t count = 0;
  for (const auto& [item, available] : branch.open) {
    const std::int64_t fit = shelf_.copies(item, room, available);
    if (fit == 0 || !shelf_.allows(branch.bin, item)) continue;
    Candidate& one = slots_[count++];
    one.item = item;
    one.value = values_[item];
    one.most = static_cast<double>(fit + overfill);
    one.relaxed = 0;
    shelf_.use(spare, item, fit + overfill);
  }
  candidates_ = std::span(slots_).first(count);
  rows_ = 0;
  for (std::size_t at = 0; at < shelf_.dimensions(); ++at) {
    if (spare[at] >= 0) continue;
    const double scale = 1 / room[at];
    for (Candidate& one : candidates_) one.share[rows_] = shelf_.size(one.item)[at] * scale;
    binding_[rows_++] = at;
  }
}

// The simplex method with bounded variables, on one row for each dimension that can fill up. The
// result is the Lagrangian bound of its prices, which holds whether or not it has converged.
double Knapsack::relax(double beat) {
  const std::size_t count = candidates_.size();
  clear(prices_, rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    clear(inverse_[row], rows_);
    inverse_[row][row] = level_[row] = 1;
    basis_[row] = count + row;
  }

  for (std::size_t pivots = 0; pivots < 4 * count + 20; ++pivots) {
    std::size_t entering = 0;
    double gain = 0;
    double bound = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const Candidate& one = candidates_[at];
      const double profit = (one.value - dot(prices_, one.share, rows_)) * one.most;
      bound += (profit + std::abs(profit)) / 2;  // Unlike std::max, it has no branch to guess.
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
    for (std::size_t row = 0; row < rows_; ++row) {
      column_[row] = slack ? inverse_[row][entering - count]
                           : dot(inverse_[row], candidates_[entering].share, rows_);
      const double fall = sign * column_[row];
      if (std::abs(fall) < kTinyValue || (fall < 0 && basis_[row] >= count)) continue;
      const double limit = (level_[row] - (fall > 0 ? 0 : candidates_[basis_[row]].most)) / fall;
      if (limit < move) move = limit, leaving = row;
    }
    if (move == kEndless) break;
    for (std::size_t row = 0; row < rows_; ++row) level_[row] -= sign * column_[row] * move;
    if (!leaving) {
      candidates_[entering].relaxed = sign > 0 ? move : 0;
      continue;
    }

    const std::size_t out = *leaving;
    if (basis_[out] < count && sign * column_[out] < 0) {
      candidates_[basis_[out]].relaxed = candidates_[basis_[out]].most;
    }
    level_[out] = sign * move + (slack ? 0 : std::exchange(candidates_[entering].relaxed, 0));
    basis_[out] = entering;
    const double profit = slack ? gain : sign * gain / candidates_[entering].most;
    for (std::size_t at = 0; at < rows_; ++at) {
      inverse_[out][at] /= column_[out];
      prices_[at] += profit * inverse_[out][at];
      for (std::size_t row = 0; row < rows_; ++row) {
        if (row != out) inverse_[row][at] -= column_[row] * inverse_[out][at];
      }
    }
  }

  double bound = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (basis_[row] < count) candidates_[basis_[row]].relaxed = level_[row];
    bound += prices_[row] = std::max(prices_[row], 0.0);
  }
  for (Candidate& one : candidates_) {
    one.profit = one.value - dot(prices_, one.share, rows_);
    bound += (one.profit + std::abs(one.profit)) / 2 * one.most;
  }
  return bound;
}

Filled Knapsack::round_down(const Branch& branch) const {
  Filled filled{branch.bin};
  filled.pattern.reserve(branch.fixed.size() + kUsualParts);
  filled.pattern = branch.fixed;
  Vector room = shelf_.room_left(branch.bin, branch.fixed);
  for (const Candidate& one : candidates_) {
    const auto whole = static_cast<std::int64_t>(std::min(one.relaxed + 1e-6, one.most));
    if (whole <= 0) continue;
    const std::int64_t count = shelf_.copies(one.item, room, whole);
    add(filled.pattern, one.item, count);
    shelf_.use(room, one.item, count);
  }
  return filled;
}

// Into the patterns with more of the pivot than the relaxation took, and those with fewer. It is
// the largest item taken in part. `slack` is how far the relaxation is above the worth to beat.
std::array<Knapsack::Branch, 2> Knapsack::split(const Branch& branch, double slack) const {
  const Candidate& pivot = *std::ranges::max_element(candidates_, {}, [&](const Candidate& one) {
    const bool whole = std::abs(one.relaxed - std::round(one.relaxed)) <= 1e-6;
    return whole || rows_ == 0 ? 0 : std::ranges::max(std::span(one.share).first(rows_));
  });
  const auto count =
      static_cast<std::int64_t>(std::clamp(std::ceil(pivot.relaxed), 1.0, pivot.most));
  Branch more{branch.bin, branch.fixed};
  Branch fewer = more;
  add(more.fixed, pivot.item, count);
  more.open.reserve(candidates_.size());
  fewer.open.reserve(candidates_.size());
  for (const Candidate& one : candidates_) {
    if (&one == &pivot) {
      more.open.push_back({one.item, static_cast<std::int64_t>(one.most) - count});
      fewer.open.push_back({one.item, count - 1});
      continue;
    }
    // Each copy of an item that makes a loss uses up that much of the slack.
    const double most = one.profit < 0 ? std::min(one.most, slack / -one.profit) : one.most;
    if (most < 1) continue;
    more.open.push_back({one.item, static_cast<std::int64_t>(most)});
    // While a pivot is to spare, it does as well in the place of a larger item of less value.
    if (std::pair(one.value, one.item) > std::pair(pivot.value, pivot.item) ||
        shelf_.copies(pivot.item, shelf_.size(one.item), 1) == 0) {
      fewer.open.push_back(more.open.back());
    }
  }
  return {std::move(more), std::move(fewer)};
}

}  // namespace bidgate::planner::packing
