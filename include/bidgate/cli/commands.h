#pragma once

// Each command but `serve` is a file of cli/, and main.cpp gives it its flags. It returns the exit
// code, and throws if it cannot answer.

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/model/input_error.h"

namespace bidgate::cli {

// Whom a command asks. With none of the first three, it is $BIDGATE_URL or this machine's daemon.
struct ProviderOptions {
  std::vector<std::string> urls;
  std::string file;    // A URL on each line, and optionally that provider's token.
  std::string config;  // A daemon's config, for its address and token.
  std::string token;   // Either of these is for the one URL that there is.
  std::string token_file;
  std::string timeout = "10s";  // For each provider. They are all asked at once.
};

// Calls `parser` on a flag's value, and puts `prefix` in front of its InputError.
template <typename Parser>
auto parse_flag(const std::string& prefix, const std::string& value, Parser parser) {
  try {
    return parser(value);
  } catch (const InputError& error) {
    throw InputError(prefix + ": " + error.what());
  }
}

struct ConfigOptions {
  std::string file;  // "-" is standard input.
  bool json = false;
};

// Exits 1 for a config that is not valid, and 2 for a file that cannot be read.
int run_config_check(const ConfigOptions& options);

int run_config_import(const ConfigOptions& options);

// An empty string was not given. The address and the token come from the config otherwise.
struct HookOptions {
  std::string url;
  std::string token;
  std::string token_file;
  std::string config;
  std::string fallback;
  bool values = false;
};

int run_hook(const HookOptions& options);

struct StatusOptions {
  ProviderOptions daemon;
  bool json = false;
};

// 0, or 2 if the daemon's view of the cluster cannot be trusted.
int run_status(const StatusOptions& options);

struct CheckOptions {
  std::string sdl;
  ProviderOptions providers;
  bool json = false;
};

// 0 if each of the SDL's placements gets a bid, 1 if not, and 2 if no provider answered.
int run_check(const CheckOptions& options);

struct CapacityOptions {
  ProviderOptions providers;
  std::int64_t gpus = 0;  // Only where one replica can get this many.
  std::string model;
  bool json = false;
};

// 0 if some provider has such a replica to lease, 1 if none has, and 2 if none answered.
int run_capacity(const CapacityOptions& options);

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
