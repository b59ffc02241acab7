#include "bidgate/config/config.h"

#include "bidgate/text/file.h"
#include "table.h"

namespace bidgate::config {
namespace {

Config parse(std::string_view yaml, const Origin& origin) {
  const text::Value document = text::parse_yaml(yaml);
  // `command > bidgate.yaml` leaves this behind if it fails, and it would reset every price.
  if (document.is_null())
    throw InputError("the file is empty. For the defaults alone, write `mode: enforce`");
  Whole whole;
  read_rows(Field(document), whole, origin);
  whole.config.settings = std::make_shared<const policy::Settings>(std::move(whole.settings));
  return std::move(whole.config);
}

Config load(const std::string& file, std::string_view yaml, bool read_secrets) {
  const Origin origin{text::folder_of(file), read_secrets};
  Config config = text::read_in(file, [&] { return parse(yaml, origin); });
  const std::string name = file.substr(file.rfind('/') + 1);
  if (file != "-") config.file = text::resolve_path(origin.folder, name);
  return config;
}

// These keys have values even while they have no effect.
void leave_out_what_is_off(Outline& root, const Whole& whole) {
  const policy::Reserves& reserve = whole.settings.reserve;
  const OwnerLists& lists = whole.config.owner_lists;
  if (!reserve.per_idle_gpu.on()) root.at("reserve.per_idle_gpu").clear();
  if (reserve.per_idle_storage.each == Resources{}) root.at("reserve.per_idle_storage").clear();
  for (const std::string_view key : {"refresh", "max_age"}) {
    if (lists.allow_url.empty() && lists.deny_url.empty()) root["owners"][key].clear();
    if (whole.config.akt.feeds.empty()) root.at("pricing.akt")[key].clear();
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

Outline outline_of(const policy::Settings& settings) {
  Whole whole{.settings = settings};
  Outline root;
  // Going by the member, and not by a trait, no new rule can be left out of the journal.
  write_rows(root, whole, [&](const void* member, bool) {
    return member >= &whole.settings && member < &whole.settings + 1;
  });
  leave_out_what_is_off(root, whole);
  return root;
}

std::string config_yaml(const Config& config) {
  Whole whole{config, *config.settings};
  Outline root;
  write_rows(root, whole);
  leave_out_what_is_off(root, whole);
  return root.yaml();
}

std::string settings_yaml(const policy::Settings& settings) {
  return outline_of(settings).yaml();
}

std::string decision_yaml(const Config& config) {
  Whole whole{config};
  Outline root = outline_of(*config.settings);
  write_rows(root, whole, [](const void*, bool decides) { return decides; });
  return root.yaml();
}

}  // namespace bidgate::config
