#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "bidgate/cli/commands.h"
#include "bidgate/config/config.h"
#include "bidgate/config/import.h"
#include "bidgate/config/warnings.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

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

}  // namespace

int run_config_check(const ConfigOptions& options) {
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
  const std::string notes =
      comments("Check these in your Helm values:", imported.warnings) +
      comments("Where bidgate will differ from the stock script:", imported.differences);
  fmt::print("{}", options.json ? as_json(imported.yaml) : notes + imported.yaml);
  // Output that goes to a file is not seen.
  if (options.json || isatty(STDOUT_FILENO) == 0) fmt::print(stderr, "{}", notes);
  return 0;
}

}  // namespace bidgate::cli
