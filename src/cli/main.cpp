#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>

#include "bidgate/cli/capacity.h"
#include "bidgate/cli/check.h"
#include "bidgate/cli/config.h"
#include "bidgate/cli/history.h"
#include "bidgate/cli/hook.h"
#include "bidgate/cli/serve.h"
#include "bidgate/cli/status.h"

namespace bidgate::cli {
namespace {

constexpr int kCouldNotAnswer = 2;

// The command that the arguments chose, with its options. It returns the exit code.
using Chosen = std::function<int()>;

// Has `command` run `run`, and returns the options for its flags to fill in.
template <typename Options>
Options& options_for(CLI::App& command, int (*run)(const Options&), Chosen& chosen) {
  const auto options = std::make_shared<Options>();
  command.callback([&chosen, run, options] { chosen = [run, options] { return run(*options); }; });
  return *options;
}

void add_serve(CLI::App& app, Chosen& chosen) {
  CLI::App& command = *app.add_subcommand("serve", "Run the daemon");
  ServeOptions& options = options_for(command, run_serve, chosen);
  command.add_option("-c,--config", options.config, "The config file")->required();
}

void add_config(CLI::App& app, Chosen& chosen) {
  CLI::App& group = *app.add_subcommand("config", "Check a config, or make one from Helm values");
  group.require_subcommand(1);
  const auto add = [&](CLI::App* command, int (*run)(const ConfigOptions&), const char* file) {
    ConfigOptions& options = options_for(*command, run, chosen);
    command->add_option("file", options.file, file)->required();
    command->add_flag("--json", options.json, "Print JSON instead of YAML");
  };
  add(group.add_subcommand("check", "Validate a config, and print its effective values"),
      run_config_check, "The config file, or - for standard input");
  add(group.add_subcommand("import", "Print the config that matches a provider's Helm values"),
      run_config_import, "provider.yaml, or - for the output of `helm get values`");
}

void add_hook(CLI::App& app, Chosen& chosen) {
  CLI::App& command =
      *app.add_subcommand("hook", "Print the provider's hook, with an address and token filled in");
  HookOptions& options = options_for(command, run_hook, chosen);
  command.add_option("--url", options.url, "Where the provider finds the daemon")
      ->envname("BIDGATE_URL");
  command.add_option("--token-file", options.token_file, "A file with the daemon's token");
  command.add_option("--token", options.token, "The token itself")->envname("BIDGATE_TOKEN");
  command.add_option("-c,--config", options.config, "Take the address and token from this config");
  command.add_option("--fallback", options.fallback,
                     "The old price script, to run when the daemon cannot be reached");
  command.add_flag("--values", options.values, "Print it as the line for provider.yaml");
}

void add_access_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("-c,--config", options.config, "Take the address and token from this config");
  command.add_option("--token-file", options.token_file, "A file with that one daemon's token");
  command.add_option("--token", options.token, "The token itself");
  command.add_option("--timeout", options.timeout, "How long to wait")->capture_default_str();
}

void add_provider_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("--url", options.urls,
                     "Providers to ask: bidgate, or the provider's own port");
  command.add_option("-f,--providers,--file", options.file,
                     "A file of providers: a URL on each line, and optionally its token");
  add_access_options(command, options);
}

void add_check(CLI::App& app, Chosen& chosen) {
  CLI::App& command =
      *app.add_subcommand("check", "Which providers would bid on an SDL, and what to change");
  CheckOptions& options = options_for(command, run_check, chosen);
  command.add_option("sdl", options.sdl, "The deployment's file, or - for standard input")
      ->required();
  add_provider_options(command, options.providers);
  command.add_flag("--json", options.json, "Print JSON instead of tables");
}

void add_capacity(CLI::App& app, Chosen& chosen) {
  CLI::App& command =
      *app.add_subcommand("capacity", "The most that each provider could lease to one replica");
  CapacityOptions& options = options_for(command, run_capacity, chosen);
  add_provider_options(command, options.providers);
  command.add_option("--gpus", options.gpus, "Only where one replica can get this many GPUs")
      ->check(CLI::Range(0, 1000));
  command.add_option("--model", options.model, "Only this GPU model");
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

void add_status(CLI::App& app, Chosen& chosen) {
  CLI::App& command = *app.add_subcommand("status", "The cluster's room, node by node");
  StatusOptions& options = options_for(command, run_status, chosen);
  command.add_option("--url", options.daemon.urls, "The daemon");
  add_access_options(command, options.daemon);
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

void add_report_options(CLI::App& command, std::string& since, bool& json) {
  command.add_option("--since", since, "Only this much of the journal, such as 7d");
  command.add_flag("--json", json, "Print JSON instead of tables");
}

void add_demand(CLI::App& app, Chosen& chosen) {
  CLI::App& command = *app.add_subcommand("demand", "What tenants asked for, and what they leased");
  DemandOptions& options = options_for(command, run_demand, chosen);
  command.add_option("journal,--journal", options.journal, "The journal's file");
  command.add_option("--url", options.daemon.urls, "Ask this daemon instead");
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Read the journal that this config names");
  add_report_options(command, options.since, options.json);
}

void add_replay(CLI::App& app, Chosen& chosen) {
  CLI::App& command = *app.add_subcommand("replay", "What another config would have done");
  ReplayOptions& options = options_for(command, run_replay, chosen);
  command.add_option("-c,--config", options.config, "The config to try");
  command.add_option("journal,--journal", options.journal, "The journal, if not the config's");
  command
      .add_option("--orders", options.orders,
                  "Run these JSON lines on the config's snapshot instead, or - for standard input")
      ->check([](const std::string& path) { return path.empty() ? "needs a file" : ""; });
  command.add_flag("--sweep-reserve,--sweep", options.sweep,
                   "Try other GPU reserves, and recommend one");
  command.add_option("--win-rate", options.win_rate,
                     "How often bids that were never made would win, such as 30%");
  add_report_options(command, options.since, options.json);
}

void add_plan(CLI::App& app, Chosen& chosen) {
  CLI::App& command = *app.add_subcommand("plan", "The cheapest nodes that hold a demand");
  PlanOptions& options = options_for(command, run_plan, chosen);
  command.add_option("--catalog,--catalogue", options.catalog, "The node types for sale")
      ->required();
  command.add_option("demand,--journal", options.demand,
                     "SDL files, Kubernetes manifests, or a journal for its declined orders");
  command.add_option("--cluster", options.cluster, "Use the free room of this snapshot or journal");
  command.add_option("--url", options.daemon.urls, "Use the free room of this daemon")
      ->allow_extra_args(false);
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Leave this config's reserves free");
  command.add_flag("--checks", options.checks, "Add the journal's declined quick checks");
  command
      .add_option("--sizes", options.sizes,
                  "Only types of these CPU counts, such as 4/16/64. Repeat it to compare")
      ->allow_extra_args(false);
  command.add_option("--best", options.best, "Find the best set of this many sizes")
      ->check(CLI::Range(1, 100));
  add_report_options(command, options.since, options.json);
}

int run(int argc, char** argv) {
  CLI::App app("Decides and prices an Akash provider's bids, from the room in its cluster.",
               "bidgate");
  app.set_version_flag("--version", "bidgate " BIDGATE_VERSION);
  Chosen chosen;
  add_serve(app, chosen);
  add_config(app, chosen);
  add_hook(app, chosen);
  add_status(app, chosen);
  add_check(app, chosen);
  add_capacity(app, chosen);
  add_demand(app, chosen);
  add_replay(app, chosen);
  add_plan(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kCouldNotAnswer;
  }
  if (chosen) return chosen();
  std::fputs(app.help().c_str(), stderr);
  return kCouldNotAnswer;
}

}  // namespace
}  // namespace bidgate::cli

int main(int argc, char** argv) {
  try {
    const int code = bidgate::cli::run(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    std::perror("bidgate: cannot write the output");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bidgate: %s\n", error.what());
  }
  return bidgate::cli::kCouldNotAnswer;
}
