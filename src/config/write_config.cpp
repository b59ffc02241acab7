#include "bidgate/config/config.h"
#include "bidgate/config/url.h"
#include "bidgate/text/amounts.h"
#include "keys.h"
#include "write_settings.h"

namespace bidgate::config {
namespace {

void write_timing(Outline& root, const Config& config) {
  root["cluster"]["max_staleness"].set(text::exact_duration(config.cluster.max_staleness));
  root["holds"]["ttl"].set(text::exact_duration(config.holds.ttl));
}

void write_provider(Outline& map, const Provider& provider) {
  map["status_url"].set_if_any(redacted_url(provider.status_url));
  map["ip_operator_url"].set_if_any(redacted_url(provider.ip_operator_url));
  map["poll_interval"].set(text::exact_duration(provider.poll_interval));
  if (const auto& pod = provider.refresh_pod) {
    map["refresh_pod"].set(pod->name_space + "/" + pod->name);
  }
}

void write_webhook(Outline& map, const Webhook& webhook) {
  map["listen"].set(webhook.listen.str());
  map["cert_file"].set(webhook.cert_file);
  map["key_file"].set(webhook.key_file);
  map["secret_file"].set_if_any(webhook.secret_file);
}

void write_public(Outline& map, const Public& listener) {
  map["listen"].set(listener.listen.str());
  map["rate_limit"]["per_second"].set(std::to_string(listener.rate_limit.per_second));
  map["rate_limit"]["burst"].set(std::to_string(listener.rate_limit.burst));
  map["rate_limit"]["total_per_second"].set(std::to_string(listener.rate_limit.total_per_second));
  if (listener.cors_origins.empty()) map["cors_origins"].set_empty_list();
  for (const std::string& origin : listener.cors_origins)
    map["cors_origins"].add_item().set(origin);
  map["trust_forwarded_for"].set(listener.trust_forwarded_for ? "true" : "false");
}

void write_journal(Outline& map, const Journal& journal) {
  map["path"].set(journal.path);
  map["retention"].set(text::exact_duration(journal.retention));
  map["max_size"].set(text::exact_bytes(journal.max_size_bytes));
}

void write_freshness(Outline& map, const Freshness& freshness) {
  map["refresh"].set(text::exact_duration(freshness.refresh));
  map["max_age"].set(text::exact_duration(freshness.max_age));
}

void write_sources(Outline& root, const Config& config) {
  if (const OwnerLists& lists = config.owner_lists;
      !lists.allow_url.empty() || !lists.deny_url.empty()) {
    root["owners"]["allow_url"].set_if_any(redacted_url(lists.allow_url));
    root["owners"]["deny_url"].set_if_any(redacted_url(lists.deny_url));
    write_freshness(root["owners"], lists.freshness);
  }
  for (const Feed& feed : config.akt.feeds) {
    Outline& item = root["pricing"]["akt"]["feeds"].add_item();
    item["url"].set(redacted_url(feed.url));
    item["pointer"].set(feed.pointer);
  }
  if (!config.akt.feeds.empty()) write_freshness(root["pricing"]["akt"], config.akt.freshness);
}

}  // namespace

std::string config_yaml(const Config& config) {
  Outline root;
  root.add("mode");
  root["log_level"].set(name_in(kLogLevels, config.log_level));
  root["server"]["listen"].set(config.server.listen.str());
  root["server"]["token_file"].set_if_any(config.server.token_file);
  root["cluster"]["kubeconfig"].set_if_any(config.cluster.kubeconfig);
  root["cluster"]["snapshot"].set_if_any(config.cluster.snapshot);
  write_provider(root["provider"], config.provider);
  write_timing(root, config);
  if (config.webhook) write_webhook(root["webhook"], *config.webhook);
  if (config.public_listener) write_public(root["public"], *config.public_listener);
  if (config.journal) write_journal(root["journal"], *config.journal);
  write_settings(root, *config.settings);
  write_sources(root, config);
  return root.yaml();
}

std::string settings_yaml(const policy::Settings& settings) {
  Outline root;
  write_settings(root, settings);
  return root.yaml();
}

std::string decision_yaml(const Config& config) {
  Outline root;
  write_settings(root, *config.settings);
  write_timing(root, config);
  return root.yaml();
}

}  // namespace bidgate::config
