#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <utility>

#include "bidgate/cli/commands.h"
#include "bidgate/daemon/daemon.h"

namespace bidgate::cli {
namespace {

constexpr int kCouldNotAnswer = 2;

// The program's commands, and the one that the arguments chose.
struct Commands {
  CLI::App app{"Decides and prices an Akash provider's bids, from the room in its cluster.",
               "bidgate"};
  std::function<int()> chosen;

  // Returns the new command, and the options for its flags to fill in.
  template <typename Options>
  std::pair<CLI::App&, Options&> add(const char* name, const char* help, int (*run)(const Options&),
                                     CLI::App* group = nullptr) {
    CLI::App& command = *(group != nullptr ? group : &app)->add_subcommand(name, help);
    const auto options = std::make_shared<Options>();
    command.callback([this, run, options] { chosen = [run, options] { return run(*options); }; });
    return {command, *options};
  }
};

int run_serve(const std::string& config) {
  daemon::serve(config);
  return 0;
}

void add_serve(Commands& commands) {
  auto [command, config] = commands.add("serve", "Run the daemon", run_serve);
  command.add_option("-c,--config", config, "The config file")->required();
}

void add_config(Commands& commands) {
  CLI::App* group =
      commands.app.add_subcommand("config", "Check a config, or make one from Helm values");
  group->require_subcommand(1);
  const auto add = [&](const char* name, const char* help, auto run, const char* file) {
    auto [command, options] = commands.add(name, help, run, group);
    command.add_option("file", options.file, file)->required();
    command.add_flag("--json", options.json, "Print JSON instead of YAML");
  };
  add("check", "Validate a config, and print its effective values", run_config_check,
      "The config file, or - for standard input");
  add("import", "Print the config that matches a provider's Helm values", run_config_import,
      "provider.yaml, or - for the output of `helm get values`");
}

void add_hook(Commands& commands) {
  auto [command, options] = commands.add(
      "hook", "Print the provider's hook, with an address and token filled in", run_hook);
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

void add_check(Commands& commands) {
  auto [command, options] =
      commands.add("check", "Which providers would bid on an SDL, and what to change", run_check);
  command.add_option("sdl", options.sdl, "The deployment's file, or - for standard input")
      ->required();
  add_provider_options(command, options.providers);
  command.add_flag("--json", options.json, "Print JSON instead of tables");
}

void add_capacity(Commands& commands) {
  auto [command, options] = commands.add(
      "capacity", "The most that each provider could lease to one replica", run_capacity);
  add_provider_options(command, options.providers);
  command.add_option("--gpus", options.gpus, "Only where one replica can get this many GPUs")
      ->check(CLI::Range(0, 1000));
  command.add_option("--model", options.model, "Only this GPU model");
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

void add_status(Commands& commands) {
  auto [command, options] = commands.add("status", "The cluster's room, node by node", run_status);
  command.add_option("--url", options.daemon.urls, "The daemon");
  add_access_options(command, options.daemon);
  command.add_flag("--json", options.json, "Print JSON instead of a table");
}

void add_journal_options(CLI::App& command, std::string& since, bool& json) {
  command.add_option("--since", since, "Only this much of the journal, such as 7d");
  command.add_flag("--json", json, "Print JSON instead of tables");
}

void add_demand(Commands& commands) {
  auto [command, options] =
      commands.add("demand", "What tenants asked for, and what they leased", run_demand);
  command.add_option("journal,--journal", options.journal, "The journal's file");
  command.add_option("--url", options.daemon.urls, "Ask this daemon instead");
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("Read the journal that this config names");
  add_journal_options(command, options.since, options.json);
}

void add_replay(Commands& commands) {
  auto [command, options] =
      commands.add("replay", "What another config would have done", run_replay);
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
  add_journal_options(command, options.since, options.json);
}

void add_plan(Commands& commands) {
  auto [command, options] = commands.add("plan", "The cheapest nodes that hold a demand", run_plan);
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
  add_journal_options(command, options.since, options.json);
}

int run(int argc, char** argv) {
  Commands commands;
  CLI::App& app = commands.app;
  app.set_version_flag("--version", "bidgate " BIDGATE_VERSION);
  app.require_subcommand(0, 1);  // After the first, a command's name is a word like any other.
  add_serve(commands);
  add_config(commands);
  add_hook(commands);
  add_status(commands);
  add_check(commands);
  add_capacity(commands);
  add_demand(commands);
  add_replay(commands);
  add_plan(commands);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kCouldNotAnswer;
  }
  if (commands.chosen) return commands.chosen();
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
