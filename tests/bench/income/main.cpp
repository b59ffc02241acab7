// What the shipped reserve earns in a year, beside the stock script and fixed reserves.
//
//   income_bench SIZES.csv CONFIG CHART.svg FIRST_SEED [PROVIDER...]

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <numeric>

#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"
#include "contenders.h"
#include "report.h"

namespace bidgate::bench {
namespace {

constexpr std::array kProviders{"Home=1x13.7,58,2@250", "Mixed=3x62,250,1+2x62,250,0@950",
                                "Lean=12x62,500,8@1350", "Rich=12x190,1500,8@1350"};
constexpr std::array<std::int64_t, 4> kFixedCpus{2, 4, 8, 16};

using BySeed = std::vector<double>;

double mean_of(const BySeed& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// Both had the same orders, which takes most of the noise out of their difference.
double standard_error(const BySeed& ours, const BySeed& theirs) {
  const double mean = mean_of(ours) - mean_of(theirs);
  double squares = 0;
  for (std::size_t seed = 0; seed < ours.size(); ++seed)
    squares += std::pow(ours[seed] - theirs[seed] - mean, 2);
  return std::sqrt(squares / static_cast<double>(ours.size() * (ours.size() - 1)));
}

Outcome measure(const Provider& provider, const GpuLoad& load, bool flood,
                const std::vector<Resources>& sizes, policy::Settings shipped,
                std::uint64_t first_seed) {
  shipped.pricing.gpu = {{"card", Decimal{provider.usd_per_gpu}}};
  // A small provider's year is mostly luck.
  const std::int64_t gpus = provider.total().gpus;
  const auto seeds = static_cast<std::uint64_t>(std::max<std::int64_t>(2000 / gpus, 50));
  BySeed stock;
  BySeed ours;
  std::array<BySeed, kFixedCpus.size()> fixed;
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    const std::vector<reports::ListedOrder> orders =
        draw_orders(provider, sizes, load, flood, seed);
    stock.push_back(stock_script_earns(provider, shipped, orders));
    ours.push_back(bidgate_earns(provider, shipped, orders));
    for (std::size_t at = 0; at < fixed.size(); ++at) {
      policy::Settings settings = shipped;
      settings.reserve = {{.each = Resources{kMillisPerCpu, 4 * kGibibyte} * kFixedCpus.at(at)}};
      fixed.at(at).push_back(bidgate_earns(provider, settings, orders));
    }
  }
  const auto* const best = std::ranges::max_element(fixed, {}, mean_of);
  return {provider.name,
          load,
          flood,
          static_cast<double>(gpus * provider.usd_per_gpu),
          mean_of(stock),
          mean_of(*best),
          kFixedCpus.at(static_cast<std::size_t>(best - fixed.begin())),
          mean_of(ours),
          standard_error(ours, mean_of(*best) > mean_of(stock) ? *best : stock)};
}

int run_all(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4)
    throw InputError("usage: income_bench SIZES.csv CONFIG CHART.svg FIRST_SEED [PROVIDER...]");
  const std::vector<Resources> sizes = read_sizes(arguments[0]);
  const auto shipped = config::load_config(arguments[1]).settings;
  std::vector<std::string> providers(arguments.begin() + 4, arguments.end());
  if (providers.empty()) providers.assign(kProviders.begin(), kProviders.end());

  std::vector<Outcome> outcomes;
  fmt::print("{}", table_header());
  for (const std::string& text : providers) {
    const Provider provider = parse_provider(text);
    for (const bool flood : {false, true}) {
      for (const GpuLoad& load : kGpuLoads) {
        outcomes.push_back(
            measure(provider, load, flood, sizes, *shipped, std::stoull(arguments[3])));
        fmt::print("{}", table_row(outcomes.back()));
        static_cast<void>(std::fflush(stdout));
      }
    }
  }
  std::ofstream(arguments[2]) << income_chart(outcomes);
  return std::ranges::all_of(outcomes, &Outcome::meets_targets) ? 0 : 1;
}

}  // namespace
}  // namespace bidgate::bench

int main(int argc, char** argv) {
  try {
    return bidgate::bench::run_all({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
