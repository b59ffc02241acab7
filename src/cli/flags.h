#pragma once

// How a command declares its flags, and the flags that several share.

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "bidgate/cli/commands.h"
#include "fleet/ask.h"

namespace bidgate::cli {

// The program's commands, and the one that the arguments chose.
struct Commands {
  CLI::App app{"Decides and prices an Akash provider's bids, from the room in its cluster.",
               "bidgate"};
  std::function<int()> chosen;

  // Returns the new command, and the options for its flags to fill in. `run` returns the exit code,
  // and throws if it cannot answer.
  template <typename Options>
  std::pair<CLI::App&, Options&> add(const char* name, const char* help, int (*run)(const Options&),
                                     CLI::App* group = nullptr) {
    CLI::App& command = *(group != nullptr ? group : &app)->add_subcommand(name, help);
    const auto options = std::make_shared<Options>();
    command.callback([this, run, options] { chosen = [run, options] { return run(*options); }; });
    return {command, *options};
  }
};

// --token, --token-file and --timeout.
void add_token_options(CLI::App& command, ProviderOptions& options);

// Those, and --config.
void add_access_options(CLI::App& command, ProviderOptions& options);

// Those, and the --url of one daemon.
void add_daemon_options(CLI::App& command, ProviderOptions& options);

// The access options, --url and --providers.
void add_provider_options(CLI::App& command, ProviderOptions& options);

void add_journal_options(CLI::App& command, std::string& since, bool& json);

}  // namespace bidgate::cli
