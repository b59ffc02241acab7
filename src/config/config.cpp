#include "bidgate/config/config.h"

#include "bidgate/text/file.h"
#include "listen_address.h"
#include "read_daemon.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

policy::Settings read_settings(const Field& root) {
  policy::Settings settings{
      has_value(root["mode"]) ? static_cast<policy::Mode>(root["mode"].one_of(policy::kModeNames))
                              : policy::Mode::Enforce,
      read_overcommit(root["provider"]["overcommit_pct"]), read_reserves(root["reserve"]),
      read_ratios(root["ratios"]), read_limits(root["limits"])};
  settings.pricing = read_pricing(root["pricing"]);
  settings.owners = read_owners(root["owners"], settings.pricing);
  return settings;
}

void refuse_shared_ports(const Config& config, const Field& root) {
  const auto& webhook = config.webhook;
  if (webhook && collide(webhook->listen, config.server.listen)) {
    root["webhook"]["listen"].fail("needs a port of its own, and server.listen has this one");
  }
  if (const auto& open = config.public_listener) {
    if (collide(open->listen, config.server.listen) ||
        (webhook && collide(open->listen, webhook->listen))) {
      root["public"]["listen"].fail("needs a port of its own, and another listener has this one");
    }
  }
}

Config parse(std::string_view yaml, const Origin& origin) {
  const text::Value document = text::parse_yaml(yaml);
  // `command > bidgate.yaml` leaves this behind if it fails, and it would reset every price.
  if (document.is_null())
    throw InputError("the file is empty. For the defaults alone, write `mode: enforce`");
  const Field root(document);
  allow_keys(root, {"mode", "log_level", "server", "cluster", "provider", "holds", "webhook",
                    "public", "journal", "reserve", "ratios", "limits", "owners", "pricing"});
  Config config;
  config.settings = std::make_shared<const policy::Settings>(read_settings(root));
  if (const Field level = root["log_level"]; has_value(level)) {
    config.log_level = static_cast<LogLevel>(level.one_of(kLogLevels));
  }
  config.cluster = read_cluster(root["cluster"], origin);
  config.provider = read_provider(root["provider"]);
  config.holds = read_holds(root["holds"]);
  config.journal = read_journal(root["journal"], origin);
  config.owner_lists = read_owner_lists(root["owners"]);
  config.akt = read_akt_feeds(root["pricing"]["akt"]);
  config.public_listener = read_public(root["public"]);
  config.server = read_server(root["server"], origin);
  config.webhook = read_webhook(root["webhook"], origin);
  refuse_shared_ports(config, root);
  return config;
}

Config load(const std::string& file, std::string_view yaml, bool read_secrets) {
  const Origin origin{text::folder_of(file), read_secrets};
  try {
    Config config = parse(yaml, origin);
    const std::string name = file.substr(file.rfind('/') + 1);
    if (file != "-") config.file = text::resolve_path(origin.folder, name);
    return config;
  } catch (const InputError& error) {
    throw InputError(file + ": " + error.what());
  }
}

}  // namespace

Config load_config(const std::string& file) {
  return load(file, text::read_file(file), true);
}

Config load_config(const std::string& file, std::string_view yaml) {
  return load(file, yaml, true);
}

Config load_config_without_secrets(const std::string& file) {
  return load(file, text::read_file(file), false);
}

Config parse_config(std::string_view yaml, const std::string& folder) {
  return parse(yaml, {folder});
}

policy::Settings parse_settings(std::string_view yaml) {
  return *parse_config(yaml, "/").settings;
}

}  // namespace bidgate::config
