#pragma once

// The validated config. Paths are absolute, and an empty path or URL means that the key was left
// out, which turns its feature off.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/time.h"
#include "bidgate/policy/settings.h"

namespace bidgate::config {

struct ListenAddress {
  std::string host;        // An IP address, without brackets. "localhost" is read as 127.0.0.1.
  std::uint16_t port = 0;  // 0 lets the system choose.

  bool loopback() const;
  std::string str() const;  // "127.0.0.1:8480" or "[::1]:8480".
  bool operator==(const ListenAddress&) const = default;
};

struct Server {
  ListenAddress listen{"127.0.0.1", 8480};
  std::string token_file;
  std::string token;  // That file's text, trimmed. Safe in a header. Empty if there is no file.

  bool operator==(const Server&) const = default;
};

struct Cluster {
  std::string kubeconfig;  // With neither: in-cluster, then $KUBECONFIG, then ~/.kube/config.
  std::string snapshot;
  Duration max_staleness = std::chrono::seconds(60);

  bool operator==(const Cluster&) const = default;
};

struct ObjectName {
  std::string name_space;
  std::string name;

  bool operator==(const ObjectName&) const = default;
};

// Its overcommit is in the policy's settings.
struct Provider {
  std::string status_url;
  std::string ip_operator_url;  // The whole URL: http://operator-ip.akash-services:8080/usage
  Duration poll_interval = std::chrono::seconds(5);
  std::optional<ObjectName> refresh_pod;

  bool operator==(const Provider&) const = default;
};

struct Chain {
  std::string rpc_url;   // http or https. Its login, path or query may be a secret.
  std::string provider;  // Our address.
  std::string network;   // Such as "akashnet-2". Empty means the first that the node reports.

  bool operator==(const Chain&) const = default;
};

struct Holds {
  Duration ttl = std::chrono::minutes(10);

  bool operator==(const Holds&) const = default;
};

struct Webhook {
  ListenAddress listen;
  std::string cert_file;
  std::string key_file;
  std::string secret_file;
  std::string secret;  // That file's text, trimmed. Safe in a URL's path.

  bool operator==(const Webhook&) const = default;
};

struct RateLimit {
  std::int64_t per_second = 5;  // For each client address.
  std::int64_t burst = 20;
  std::int64_t total_per_second = 50;  // For all clients together.

  bool operator==(const RateLimit&) const = default;
};

struct Public {
  ListenAddress listen;
  RateLimit rate_limit;
  std::vector<std::string> cors_origins{"*"};  // "*", or such as "https://console.akash.network".
  // Behind an Ingress, the client is the last address in X-Forwarded-For.
  bool trust_forwarded_for = false;

  bool operator==(const Public&) const = default;
};

struct Journal {
  std::string path;
  Duration retention = std::chrono::days(90);
  std::int64_t max_size_bytes = kGibibyte;

  bool operator==(const Journal&) const = default;
};

struct Failover {
  std::optional<ObjectName> lease;  // Never empty.
  Duration takeover_after = std::chrono::seconds(40);

  bool operator==(const Failover&) const = default;
};

// How often something is fetched, and how long its last good value counts.
struct Freshness {
  Duration refresh;
  Duration max_age;

  bool operator==(const Freshness&) const = default;
};

struct OwnerLists {
  std::string allow_url;
  std::string deny_url;
  Freshness freshness{std::chrono::minutes(10), std::chrono::hours(24)};

  bool operator==(const OwnerLists&) const = default;
};

struct Feed {
  std::string url;
  std::string pointer;  // A JSON pointer to the price in USD.

  bool operator==(const Feed&) const = default;
};

struct AktFeeds {
  std::vector<Feed> feeds;  // Tried in order.
  Freshness freshness{std::chrono::minutes(5), std::chrono::hours(1)};

  bool operator==(const AktFeeds&) const = default;
};

enum class LogLevel : std::uint8_t { Debug, Info, Warn, Error };

struct Config {
  std::string file;  // Where it was loaded from. Empty if it was parsed from text.
  Server server;
  Cluster cluster;
  Provider provider;
  std::optional<Chain> chain;
  Holds holds;
  std::optional<Webhook> webhook;
  std::optional<Public> public_listener;
  std::optional<Journal> journal;
  std::optional<Failover> failover;
  OwnerLists owner_lists;
  AktFeeds akt;
  LogLevel log_level = LogLevel::Info;
  std::shared_ptr<const policy::Settings> settings = std::make_shared<const policy::Settings>();

  bool operator==(const Config&) const = default;  // The settings by their address.
};

// These throw InputError with the line, the key and the likely intent.

// Reads the file, and the token and secret that it names.
Config load_config(const std::string& file);
// Likewise, when the file's own text has been read already.
Config load_config(const std::string& file, std::string_view yaml);

// For commands that serve nothing, and may run where those two files are not.
Config load_config_without_secrets(const std::string& file);

// Touches no file, so the token and the secret stay empty. Relative paths start at `folder`.
Config parse_config(std::string_view yaml, const std::string& folder);

// The policy's part of a whole config, or of what settings_yaml wrote. Touches no file.
policy::Settings parse_settings(std::string_view yaml);

// Every effective value, as a config that parses back to the same. It holds no token or secret.
std::string config_yaml(const Config& config);

// The rules and prices alone, with no path or URL. Equal settings give equal text.
std::string settings_yaml(const policy::Settings& settings);

// Those, with cluster.max_staleness and holds.ttl: all that decisions depend on. For parse_config.
std::string decision_yaml(const Config& config);

}  // namespace bidgate::config
