#include "bidgate/api/replay.h"

namespace bidgate::api {

Results results_of(const reports::Results& run, Replayed replayed) {
  const auto level = [](const reports::Level& of) { return Level{{of.mean}, {of.at_end}}; };
  Results results{.bids = run.bids,
                  .gpu_bids = run.gpu_bids,
                  .declined = {run.orders - run.bids},
                  .declines = run.declines,
                  .leases = run.leases,
                  .gpu_leases = run.gpu_leases,
                  .gpus_leased = level(run.gpus_leased),
                  .gpus_stranded = level(run.gpus_stranded),
                  .cpus_leased = level(run.cpus_leased),
                  .revenue_usd = {run.revenue_usd, 6},
                  .gpu_revenue_usd = {run.gpu_revenue_usd, 6},
                  .cpu_only_revenue_usd = {run.cpu_only_revenue_usd(), 6},
                  .usd_per_month_at_end = {run.usd_per_month}};
  if (replayed == Replayed::Journal) {
    const Differences differences{run.differences(), run.newly_bid, run.newly_declined,
                                  run.repriced, run.otherwise_changed};
    results.of_journal =
        JournalResults{run.earlier_leases, run.assumed_leases, run.outbid_leases, differences};
  }
  return results;
}

std::vector<SweepStep> steps_of(const reports::Sweep& sweep, Replayed replayed) {
  std::vector<SweepStep> steps;
  steps.reserve(sweep.steps.size());
  for (const reports::Sweep::Step& step : sweep.steps) {
    steps.push_back({.cpu_millis = step.reserve().each.cpu_millis,
                     .memory_bytes = step.reserve().each.memory_bytes,
                     .has_amounts = {step.reserve().has_amounts()},
                     .adaptive = step.reserve().adaptive,
                     .current = steps.size() == sweep.current,
                     .recommended = steps.size() == sweep.recommended(),
                     .results = results_of(step.results, replayed)});
  }
  return steps;
}

}  // namespace bidgate::api
