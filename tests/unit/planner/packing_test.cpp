#include "bidgate/planner/packing.h"

#include <algorithm>
#include <random>

#include "support/catch.h"

namespace bidgate::planner::packing {
namespace {

struct Shape {
  std::int64_t kinds = 0;
  std::int64_t most_of_each = 0;
  std::int64_t for_sale = 0;
  std::int64_t owned = 0;
};

Problem random_problem(unsigned seed, const Shape& shape) {
  std::mt19937 random(seed);
  const auto between = [&](std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random()) % (most - least + 1);
  };
  Problem problem;
  for (std::int64_t at = 0; at < shape.kinds; ++at) {
    problem.items.push_back(
        {{between(0, 3) / 3, between(1, 24), between(1, 40), 1}, between(1, shape.most_of_each)});
  }
  for (std::int64_t at = 0; at < shape.for_sale + shape.owned; ++at) {
    const std::int64_t scale = at < shape.for_sale ? 80 : 35;
    Bin bin{{between(0, 4), between(8, scale), between(8, 2 * scale), between(2, 12)}};
    if (at < shape.for_sale) {
      const std::int64_t cents = 40 * bin.capacity[0] + 3 * bin.capacity[1] + bin.capacity[2];
      bin.price = Decimal::parse("0.0001") * (cents * between(70, 130));
    }
    for (std::int64_t item = 0; item < shape.kinds && at % 2 == 1; ++item) {
      bin.refuses.push_back(between(0, 5) == 0);
    }
    problem.bins.push_back(bin);
  }
  return problem;
}

bool holds(const Problem& problem, const Bin& bin, const Pattern& pattern) {
  Size room = bin.capacity;
  for (const auto& [item, count] : pattern) {
    if (!bin.allows(item) || count <= 0) return false;
    for (std::size_t at = 0; at < kDimensions; ++at)
      room[at] -= problem.items[item].size[at] * count;
  }
  return std::ranges::min(room) >= 0;
}

// Over every subset of the items, with every bin.
std::optional<Decimal> exhaustive_cost(const Problem& problem) {
  std::vector<std::size_t> items;
  for (std::size_t item = 0; item < problem.items.size(); ++item) {
    items.insert(items.end(), static_cast<std::size_t>(problem.items[item].count), item);
  }
  const std::size_t sets = std::size_t{1} << items.size();
  std::vector<std::optional<Decimal>> least(sets);
  least[0] = Decimal();
  for (const Bin& bin : problem.bins) {
    std::vector<bool> fits(sets);
    for (std::size_t set = 1; set < sets; ++set) {
      Pattern pattern;
      for (std::size_t at = 0; at < items.size(); ++at) {
        if ((set >> at & 1) != 0) pattern.push_back({items[at], 1});
      }
      fits[set] = holds(problem, bin, pattern);
    }
    // Going down, an owned bin is used once. Going up, a bin for sale is used again and again.
    for (std::size_t step = 1; step < sets; ++step) {
      const std::size_t set = bin.owned() ? sets - step : step;
      for (std::size_t part = set; part > 0; part = (part - 1) & set) {
        if (!fits[part] || !least[set ^ part]) continue;
        const Decimal cost = *least[set ^ part] + bin.price;
        if (!least[set] || cost < *least[set]) least[set] = cost;
      }
    }
  }
  return least.back();
}

void require_sound(const Problem& problem, const Packing& packing) {
  REQUIRE_FALSE(packing.homeless);
  std::vector<std::int64_t> placed(problem.items.size());
  std::vector<std::int64_t> used(problem.bins.size());
  Decimal cost;
  for (const auto& [bin, pattern, copies] : packing.filled) {
    REQUIRE((copies > 0 && holds(problem, problem.bins[bin], pattern)));
    REQUIRE(((used[bin] += copies) == 1 || !problem.bins[bin].owned()));
    for (const Part& part : pattern) placed[part.item] += part.count * copies;
    cost += problem.bins[bin].price * copies;
  }
  REQUIRE(std::ranges::equal(placed, problem.items, {}, {}, &Item::count));
  REQUIRE(cost.str() == packing.cost.str());
  REQUIRE(packing.lower_bound <= cost);
}

TEST_CASE("a small demand costs what an exhaustive search finds") {
  int solved = 0;
  int proven = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const Shape shape =
        seed % 2 == 0 ? Shape{7, 1, 4, seed % 3} : Shape{3, 3, 1 + seed % 5, seed % 3};
    const Problem problem = random_problem(seed, shape);
    const Packing packing = pack(problem);
    const std::optional<Decimal> least = exhaustive_cost(problem);
    REQUIRE(packing.homeless.has_value() == !least);
    if (!least) continue;
    require_sound(problem, packing);
    REQUIRE(packing.cost.str() == least->str());
    ++solved;
    proven += packing.lower_bound == packing.cost ? 1 : 0;
  }
  CHECK(solved > 250);
  CHECK(proven == solved);
}

TEST_CASE("a large demand is packed soundly, and close to its bound") {
  const auto [shape, percent] = GENERATE(table<Shape, std::int64_t>({
      {{12, 500, 30, 0}, 102},
      {{12, 500, 30, 40}, 103},
      {{5, 10'000'000, 30, 0}, 101},
      {{205, 2, 4, 2}, 120},
  }));
  for (unsigned seed = 1; seed <= (shape.kinds > 100 ? 1 : 3); ++seed) {
    CAPTURE(seed, shape.kinds, shape.owned);
    Problem problem = random_problem(seed, shape);
    problem.bins.push_back({{2, 48, 80, 4}, Decimal{4}});  // Takes any item.
    const Packing packing = pack(problem);
    require_sound(problem, packing);
    CHECK(packing.cost * 100 <= packing.lower_bound * percent);
  }
}

TEST_CASE("the bound for many copies of a demand is no more than that many exact packings") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Problem problem = random_problem(seed, {6, 1, 6, 0});
    const std::optional<Decimal> least = exhaustive_cost(problem);
    if (!least) continue;
    for (Item& item : problem.items) item.count *= 1000;
    const Packing packing = pack(problem);
    require_sound(problem, packing);
    CHECK(packing.lower_bound <= *least * 1000);
    CHECK(packing.cost <= *least * 1010);
  }
}

// Each of `bins` bins of the cheapest kind is cut into items with nothing to spare, so that many of
// them is the least cost.
Problem cut_up(unsigned seed, std::size_t bins, std::size_t items_in_each, std::int64_t copies) {
  constexpr std::int64_t kSide = 1'000'000;
  std::mt19937 random(seed);
  Problem problem{{},
                  {{{0, kSide, kSide}, Decimal{10}},
                   {{0, kSide / 2, kSide / 2}, Decimal{6}},
                   {{0, 2 * kSide, kSide}, Decimal{21}}}};
  for (std::size_t bin = 0; bin < bins; ++bin) {
    Size rest = problem.bins[0].capacity;
    for (auto left = static_cast<std::int64_t>(items_in_each); left > 1; --left) {
      Item& item = problem.items.emplace_back(Item{{}, copies});
      for (const std::size_t at : {1U, 2U}) {
        item.size[at] = rest[at] * (50 + static_cast<std::int64_t>(random() % 100)) / 100 / left;
        rest[at] -= item.size[at];
      }
    }
    problem.items.push_back({rest, copies});
  }
  return problem;
}

TEST_CASE("the bound and the cost are close around a least cost that is known") {
  const auto [bins, items_in_each, copies, percent] =
      GENERATE(table<std::size_t, std::size_t, std::int64_t, std::int64_t>({
          {10, 3, 100, 101}, {5, 8, 100, 102}, {2, 25, 100, 101}, {15, 20, 10, 104},  // In classes.
      }));
  for (unsigned seed = 1; seed <= 2; ++seed) {
    CAPTURE(seed, bins, items_in_each);
    const Problem problem = cut_up(seed, bins, items_in_each, copies);
    const Decimal least = Decimal{10} * (static_cast<std::int64_t>(bins) * copies);
    const Packing packing = pack(problem);
    require_sound(problem, packing);
    CHECK(packing.lower_bound <= least);
    CHECK(packing.lower_bound * 100 >= least * 99);
    CHECK(packing.cost * 100 <= least * percent);
  }
}

TEST_CASE("many kinds of item that each need a bin of their own have a close bound") {
  Problem problem{{}, {{{0, 1000, 1000}, Decimal{1}}}};
  for (std::int64_t at = 0; at < 300; ++at) problem.items.push_back({{0, 501 + at, 300 - at}, 2});
  CHECK(pack(problem).lower_bound.str() == "600");
}

TEST_CASE("one unit decides what fits, however large the amounts") {
  const std::int64_t count = GENERATE(1, 3, 7, 49);
  const std::int64_t each = ((std::int64_t{1} << 50) - 1) / count;
  for (const std::int64_t lacking : {0, 1}) {
    const Problem problem{{{{each}, count}},
                          {{{each * count - lacking}, Decimal{2}}, {{each * count}, Decimal{3}}}};
    CHECK(pack(problem).cost.str() == (lacking == 0 ? "2" : "3"));
  }
}

TEST_CASE("the same problem gives the same packing, unless a cost to give up at is out of reach") {
  const Problem problem = cut_up(1, 4, 8, 100);
  const Packing first = pack(problem);
  CHECK(
      std::ranges::equal(first.filled, pack(problem).filled, [](const Filled& a, const Filled& b) {
        return a.bin == b.bin && a.pattern == b.pattern && a.copies == b.copies;
      }));
  const Packing given_up = pack(problem, Decimal{3000});
  require_sound(problem, given_up);
  CHECK(given_up.lower_bound >= Decimal{3000});
  CHECK(given_up.cost > first.cost);
}

}  // namespace
}  // namespace bidgate::planner::packing
