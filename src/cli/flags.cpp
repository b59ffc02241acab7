#include "flags.h"

#include <cstdio>
#include <exception>

#include "report/output.h"

namespace bidgate::cli {
namespace {

constexpr int kCouldNotAnswer = 2;

int run_chosen(Commands& commands, int argc, char** argv) {
  CLI::App& app = commands.app;
  app.set_version_flag("--version", "bidgate " BIDGATE_VERSION);
  app.require_subcommand(0, 1);  // After the first, a command's name is a word like any other.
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

void add_token_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("--token-file", options.token_file, "A file with that one daemon's token");
  command.add_option("--token", options.token, "The token itself");
  command.add_option("--timeout", options.timeout, "How long to wait")->capture_default_str();
}

void add_access_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("-c,--config", options.config, "Take the address and token from this config");
  add_token_options(command, options);
}

void add_daemon_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("--url", options.urls, "The daemon to ask");
  add_access_options(command, options);
}

void add_provider_options(CLI::App& command, ProviderOptions& options) {
  command.add_option("--url", options.urls,
                     "Providers to ask: bidgate, or the provider's own port");
  command.add_option("-f,--providers,--file", options.file,
                     "A file of providers: a URL on each line, and optionally its token");
  add_access_options(command, options);
}

void add_journal_options(CLI::App& command, std::string& since, bool& json) {
  command.add_option("--since", since, "Only this much of the journal, such as 7d");
  command.add_flag("--json", json, "Print JSON instead of tables");
}

int run(int argc, char** argv, std::initializer_list<void (*)(Commands&)> list) {
  try {
    Commands commands;
    for (const auto add : list) add(commands);
    const int code = run_chosen(commands, argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    std::perror("bidgate: cannot write the output");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kCouldNotAnswer;
}

}  // namespace bidgate::cli
