#pragma once

// The commands that answer from the journal.

#include <string>
#include <vector>

#include "bidgate/cli/providers.h"

namespace bidgate::cli {

struct DemandOptions {
  std::string journal;  // Without it or a config that names one, the daemon is asked.
  ProviderOptions daemon;
  std::string since;
  bool json = false;
};

int run_demand(const DemandOptions& options);

struct ReplayOptions {
  std::string journal;  // By default, the config's.
  std::string orders;   // A list to run in place of a journal.
  std::string config;
  std::string since;
  std::string win_rate;
  bool sweep = false;
  bool json = false;
};

// 1 if, with no config to try, a recorded decision does not come out the same.
int run_replay(const ReplayOptions& options);

struct PlanOptions {
  std::string catalog;
  std::vector<std::string> demand;  // SDL, manifests or a journal.
  std::string cluster;              // A snapshot or a journal.
  ProviderOptions daemon;           // Its URL is the other way to today's room.
  std::string since;
  bool checks = false;
  std::vector<std::string> sizes;
  std::size_t best = 0;
  bool json = false;
};

// 1 if none of the sets of sizes holds the demand.
int run_plan(const PlanOptions& options);

}  // namespace bidgate::cli
