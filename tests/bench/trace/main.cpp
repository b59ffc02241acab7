// The share of GPUs leased on a production trace, beside four baselines.
//
//   trace_bench TRACE_FOLDER CONFIG CHART.svg FIRST_SEED

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "bidgate/config/config.h"
#include "contender.h"
#include "report.h"

namespace bidgate::bench {
namespace {

constexpr int kSeeds = 10;

struct Tally {
  double gpu_shares = 0;
  double cpu_shares = 0;
  double samples = 0;
  double eight_gpu_orders = 0;
  double eight_gpu_leases = 0;
};

// Every seed weighs the same.
void run(const Scenario& scenario, Contender& contender, Tally& tally) {
  const std::vector<Arrival>& arrivals = scenario.arrivals;
  const std::size_t steps = arrivals.size() + scenario.bid_steps;
  const double weight = 1 / static_cast<double>(steps - scenario.measured_from);
  Resources whole;
  for (const Resources& node : scenario.nodes) whole += node;

  Resources leased;
  std::vector<bool> bid(arrivals.size());
  std::multimap<std::size_t, std::size_t> endings;
  const auto close_bid = [&](std::size_t order, std::size_t step) {
    const Arrival& arrival = arrivals[order];
    if (bid[order] && !arrival.wins) contender.lose(order);
    const bool started = bid[order] && arrival.wins && contender.start_lease(order);
    if (started) leased += arrival.request;
    if (started && arrival.steps >= 0) endings.emplace(step + arrival.steps, order);
    if (arrival.wins && arrival.request.gpus == 8 &&
        (arrival.steps < 0 || step >= scenario.measured_from)) {
      ++tally.eight_gpu_orders;
      tally.eight_gpu_leases += started ? 1 : 0;
    }
  };

  for (std::size_t step = 0; step < steps; ++step) {
    for (; !endings.empty() && endings.begin()->first <= step; endings.erase(endings.begin())) {
      contender.end_lease(endings.begin()->second);
      leased -= arrivals[endings.begin()->second].request;
    }
    if (step < arrivals.size()) bid[step] = contender.bids_on(step);
    if (step >= scenario.bid_steps) close_bid(step - scenario.bid_steps, step);
    if (step < scenario.measured_from) continue;
    const auto share = [&](Resource resource) {
      return weight * static_cast<double>(leased[resource]) / static_cast<double>(whole[resource]);
    };
    tally.gpu_shares += share(Resource::Gpu);
    tally.cpu_shares += share(Resource::Cpu);
    tally.samples += weight;
  }
}

Row measure(const Load& load, const std::string& folder, std::uint64_t first_seed,
            const std::shared_ptr<const policy::Settings>& settings) {
  const std::vector<Resources> nodes = read_nodes(folder + "/openb_node_list_all_node.csv");
  const std::vector<Resources> pods =
      read_pods(folder + "/openb_pod_list_" + load.pod_list + ".csv");
  constexpr std::array kBaselines{Baseline::Spreading, Baseline::MostAllocated,
                                  Baseline::FragmentationGradient, Baseline::Proportional};
  std::vector<Tally> tallies(kBaselines.size() + 1);
  for (std::uint64_t seed = first_seed; seed < first_seed + kSeeds; ++seed) {
    const Scenario scenario = draw(load, nodes, pods, seed);
    for (std::size_t index = 0; index < kBaselines.size(); ++index) {
      run(scenario, *with_baseline(kBaselines.at(index), scenario, pods), tallies[index]);
    }
    run(scenario, *with_bidgate(scenario, settings), tallies.back());
  }
  Row row{load.name, {}};
  for (const Tally& tally : tallies) {
    row.scores.push_back({100 * tally.gpu_shares / tally.samples,
                          100 * tally.cpu_shares / tally.samples,
                          100 * tally.eight_gpu_leases / std::max(tally.eight_gpu_orders, 1.0)});
  }
  return row;
}

// Says whether bidgate reached the target and every baseline.
bool judge(const Row& row, double target) {
  const double ours = row.scores.back().gpus_leased;
  double best = 0;
  for (std::size_t index = 0; index + 1 < row.scores.size(); ++index) {
    best = std::max(best, row.scores[index].gpus_leased);
  }
  const bool met = ours >= target && ours >= best;
  fmt::print("{}: {:.2f}%, against a target of {}% and a best baseline of {:.2f}%: {}\n", row.load,
             ours, target, best, met ? "met" : "MISSED");
  return met;
}

int run_all(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4 || !std::filesystem::is_directory(arguments[0])) {
    fmt::print(stderr,
               "usage: trace_bench TRACE_FOLDER CONFIG CHART.svg FIRST_SEED\n"
               "The folder is alibaba/clusterdata's cluster-trace-gpu-v2023/csv, and is absent.\n");
    return 2;
  }
  const std::vector<Load> loads{
      {.name = "The trace alone", .pod_list = "default"},
      {.name = "Miner flood", .pod_list = "default", .miners_per_order = 2},
      {.name = "Hogs", .pod_list = "default", .hogs_per_100_orders = 10},
      {.name = "Multi-GPU list", .pod_list = "multigpu50"},
      {.name = "Flood, 4 in 5 bids lose",
       .pod_list = "default",
       .miners_per_order = 2,
       .percent_won = 20},
      {.name = "Flood, leases end",
       .pod_list = "default",
       .miners_per_order = 2,
       .leases_end = true},
      {.name = "The trace, leases end", .pod_list = "default", .leases_end = true},
      {.name = "Multi-GPU list, leases end", .pod_list = "multigpu50", .leases_end = true}};
  const std::vector<std::string> contenders{"Spreading", "MostAllocated", "FGD", "Volcano",
                                            "bidgate"};
  constexpr std::array kTargets{98.0, 97.0, 92.0};

  const auto settings = config::load_config(arguments[1]).settings;
  const std::uint64_t first_seed = std::stoull(arguments[3]);
  std::vector<Row> rows;
  rows.reserve(loads.size());
  for (const Load& load : loads) rows.push_back(measure(load, arguments[0], first_seed, settings));

  fmt::print("{}\n", as_table(contenders, rows));
  std::ofstream(arguments[2]) << as_chart(contenders, rows);
  bool met = true;
  for (std::size_t index = 0; index < kTargets.size(); ++index) {
    met = judge(rows[index], kTargets.at(index)) && met;
  }
  return met ? 0 : 1;
}

}  // namespace
}  // namespace bidgate::bench

int main(int argc, char** argv) {
  return bidgate::bench::run_all({argv + 1, argv + argc});
}
