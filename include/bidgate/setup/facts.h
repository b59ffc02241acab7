#pragma once

// What `bidgate doctor` has seen, as plain values.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"
#include "bidgate/model/objects.h"
#include "bidgate/setup/releases.h"
#include "bidgate/text/value.h"

namespace bidgate::setup {

// A value, or why it could not be seen. Using one that was not seen throws that as an InputError,
// so a check cannot pass on what it does not know.
template <typename Value>
class Seen {
 public:
  Seen() = default;
  Seen(Value value) : value_(std::move(value)) {}

  // What `read` returns, or its InputError.
  void see(const auto& read) {
    try {
      value_.emplace(read());
    } catch (const InputError& error) {
      why_not_ = error.what();
    }
  }

  bool known() const { return value_.has_value(); }
  const std::string& why_not() const { return why_not_; }  // Empty if nothing tried to read it.
  const Value& operator*() const { return value_ ? *value_ : throw InputError(why_not_); }
  const Value* operator->() const { return &**this; }

 private:
  std::optional<Value> value_;
  std::string why_not_;
};

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

enum class Stage : std::uint8_t { NotInstalled, InCluster, OnHost };

struct NodeFacts {
  Node node;
  bool runs_k3s = false;
  std::size_t images_listed = 0;
  Strings images;  // Only those that may be bidgate's.
};

struct PodFacts {
  std::string name;
  std::string image;
  StringMap labels;
  bool ready = false;
  bool ran_out_of_memory = false;
  std::string api_port;  // Empty until it has an address.
  std::string node;      // Empty until it is bound.
  std::string waiting;   // Such as "Unschedulable" or "ErrImagePull".
  std::string cause;     // The scheduler's or the kubelet's words for that.
};

struct Copies {
  std::optional<PodFacts> main;
  std::optional<PodFacts> standby;
  std::string other_release;  // Of a pod of bidgate's that is neither.

  // The one that the Service leads to, or null.
  const PodFacts* serving() const;
};

struct ChartFacts {
  std::string url;  // Empty if the Service is missing.
  std::string cluster_ip;
  StringMap pod_labels;
  bool applied_server_side = false;
  bool mounts_claim = false;
  std::string file_mode;  // As the admin's file says it. Empty if that leaves it to config.mode.
  std::string config_yaml;
};

struct VolumeFacts {
  std::optional<std::string> claim_phase;  // Nothing if there is no claim.
  std::string storage_class;               // That the claim has, or would get.
  bool class_exists = false;
};

struct ProviderFacts {
  std::optional<std::string> script;
  StringMap pod_labels;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string chart_version;
  Seen<std::string> reused_value;  // The `bidpricescript` of its next upgrade.
};

struct NetworkFacts {
  std::vector<text::Value> bidgate_policies;  // In its namespace.
  std::vector<text::Value> provider_policies;
  StringMap bidgate_namespace_labels;
  StringMap provider_namespace_labels;
};

struct Registration {
  std::string failure_policy;
  std::string ca;
  std::string path;
};

struct SchedulerFacts {
  std::int64_t percentage = 0;  // Of nodes to score. 0 leaves it to the scheduler.
  std::string config_map;       // Where that is set, if it is in one.
};

struct HealthFacts {
  struct Check {
    std::string name;
    std::string status;
    std::string message;
  };
  std::string mode;
  std::vector<Check> checks;
};

struct Facts {
  // From the command line.
  Releases releases;
  std::string flags;  // Those that other commands need to find the same releases.
  std::string config_file;
  std::string values_file;
  std::string image;  // Once it is installed, the pod's own.
  bool image_is_charts = true;
  bool has_daemons_credentials = false;
  std::string why_no_cluster;  // Stands for the cause of all that nothing tried to read.

  Seen<config::Config> config;
  std::string config_error;  // Of the config that the daemon would start with.
  Seen<HealthFacts> health;
  Seen<std::string> file_value;  // The `bidpricescript` in values_file.

  Seen<Stage> stage;
  Seen<std::vector<NodeFacts>> nodes;
  Seen<std::int64_t> free_pod_slots;  // On eligible nodes. Counting stops at what both copies need.
  Seen<Copies> copies;
  Seen<ChartFacts> chart;
  Seen<std::string> token;
  Seen<bool> has_lease;
  Seen<VolumeFacts> volume;
  std::string user;
  Seen<Strings> admin_lacks;  // Rights, as "create secrets".
  Seen<Strings> daemon_lacks;
  Seen<ProviderFacts> provider;
  Seen<std::optional<PodFacts>> provider_pod;
  Seen<NetworkFacts> network;
  Seen<std::optional<Registration>> registration;
  Seen<std::optional<Registration>> right_registration;  // By the webhook's Secret, if it is on.
  Seen<SchedulerFacts> scheduler;

  bool is_at(Stage wanted) const { return stage.known() && *stage == wanted; }
};

inline constexpr std::int64_t kCopies = 2;
// Up to this many, the scheduler scores every node.
inline constexpr std::size_t kMostUnsampledNodes = 100;

// Adds what the cluster shows to the caller. It changes nothing there. Throws Unreachable.
void read_cluster(Kubernetes& cluster, Facts& facts);

// Adds the little that a snapshot shows. Throws InputError.
void read_cluster(const std::string& snapshot_file, Facts& facts);

// From the answer to GET /health. Throws InputError.
HealthFacts read_health(const net::Fetched& answer);

}  // namespace bidgate::setup
