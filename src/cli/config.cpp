#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "bidgate/config/config.h"
#include "bidgate/config/import.h"
#include "bidgate/config/warnings.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "flags.h"
#include "fleet/own_daemon.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

struct ConfigOptions {
  std::string file;  // "-" is standard input.
  bool json = false;
};

// JSON is YAML too, so this is still a config.
std::string as_json(const std::string& yaml) {
  return text::JsonWriter().tree(text::parse_yaml(yaml)).take() + "\n";
}

// A heading and its bullets, as YAML comments.
std::string comments(std::string_view heading, const std::vector<std::string>& bullets) {
  if (bullets.empty()) return {};
  std::string out = fmt::format("# {}\n", heading);
  for (const std::string& line : bullet_lines(bullets, "# ")) out += line + "\n";
  return out + "\n";
}

// Exits 1 for a config that is not valid, and 2 for a file that cannot be read.
int run_config_check(const ConfigOptions& given) {
  const ConfigOptions options{find_config(given.file), given.json};
  if (options.file.empty()) throw InputError("name the config to check, or set BIDGATE_CONFIG");
  const std::string yaml = text::read_file(options.file);
  config::Config config;
  try {
    config = config::load_config(options.file, yaml);
  } catch (const InputError& error) {
    fmt::print(stderr, "bidgate: {}\n", error.what());
    return 1;
  }
  for (const std::string& warning : config::warnings_about(config)) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  const std::string effective = config::config_yaml(config);
  fmt::print("{}", options.json ? as_json(effective) : effective);
  return 0;
}

int run_config_import(const ConfigOptions& options) {
  const config::Imported imported = text::parse_file(options.file, config::import_helm_values);
  const std::string notes = comments("Check these in your Helm values:", imported.warnings) +
                            comments("How bidgate will bid:", imported.differences);
  fmt::print("{}", options.json ? as_json(imported.yaml) : notes + imported.yaml);
  // Output that goes to a file is not seen.
  if (options.json || isatty(STDOUT_FILENO) == 0) fmt::print(stderr, "{}", notes);
  return 0;
}

}  // namespace

void add_config(Commands& commands) {
  CLI::App* group =
      commands.app.add_subcommand("config", "Check a config, or make one from Helm values");
  group->require_subcommand(1);
  const auto add = [&](const char* name, const char* help, auto run, const char* file) {
    auto [command, options] = commands.add(name, help, run, group);
    command.add_flag("--json", options.json, "Print JSON instead of YAML");
    return command.add_option("file", options.file, file);
  };
  add("check", "Validate a config, and print its effective values", run_config_check,
      "The config file, or - for standard input. By default, the daemon's");
  add("import", "Print the config that matches a provider's Helm values", run_config_import,
      "provider.yaml, or - for the output of `helm get values`")
      ->required();
}

}  // namespace bidgate::cli
