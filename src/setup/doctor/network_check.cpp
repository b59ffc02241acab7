// Whether the NetworkPolicies let the provider's pod reach bidgate's.

#include <fmt/format.h>

#include <algorithm>

#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {
namespace {

using text::Field;

constexpr std::int64_t kApiPort = 8480;

struct Peer {
  Release release;
  StringMap namespace_labels;
  StringMap labels;
};

struct Direction {
  std::string_view type;
  std::string_view rules;
  std::string_view peers;
};

constexpr Direction kIngress{"Ingress", "ingress", "from"};
constexpr Direction kEgress{"Egress", "egress", "to"};

enum class Passage : std::uint8_t { Closed, ByAddressAtBest, Open };

bool lists(const Field& list, std::string_view word) {
  return std::ranges::count(list.items(), word, &Field::string) > 0;
}

bool selects(const Field& selector, const StringMap& labels) {
  const auto matches = [&](const Field& label) {
    const auto found = labels.find(std::string(label.key()));
    return found != labels.end() && found->second == label.string();
  };
  const auto holds = [&](const Field& expression) {
    const auto found = labels.find(expression["key"].string());
    const std::string& verb = expression["operator"].string();
    const bool is_there = found != labels.end() &&
                          (!verb.ends_with("In") || lists(expression["values"], found->second));
    return is_there == (verb == "In" || verb == "Exists");
  };
  return std::ranges::all_of(selector["matchLabels"].members(), matches) &&
         std::ranges::all_of(selector["matchExpressions"].items(), holds);
}

bool is_api_port(const Field& entry) {
  const Field port = entry["port"];
  if (entry["protocol"].string_or("TCP") != "TCP") return false;
  if (port.value().kind != text::Value::Kind::Number) return !port || port.string() == "api";
  return port.integer() <= kApiPort &&
         kApiPort <= (entry["endPort"] ? entry["endPort"] : port).integer();
}

Passage passage_by(const Field& rule, const Direction& direction, const Peer& own,
                   const Peer& other) {
  const std::vector<Field> ports = rule["ports"].items();
  if (!ports.empty() && std::ranges::none_of(ports, is_api_port)) return Passage::Closed;
  const std::vector<Field> peers = rule[direction.peers].items();
  Passage best = peers.empty() ? Passage::Open : Passage::Closed;
  for (const Field& peer : peers) {
    const Field spaces = peer["namespaceSelector"];
    if (peer["ipBlock"]) {
      best = Passage::ByAddressAtBest;
    } else if ((spaces ? selects(spaces, other.namespace_labels)
                       : own.release.name_space == other.release.name_space) &&
               selects(peer["podSelector"], other.labels)) {
      return Passage::Open;
    }
  }
  return best;
}

// Policies only add to each other, so one more opens the way whoever wrote the rest.
std::string command_that_opens(const Direction& direction, const Peer& own, const Peer& other) {
  text::JsonWriter json;
  const auto select = [&](std::string_view key, const Peer& peer) {
    json.begin_object(key).begin_object("matchLabels");
    json.member("app.kubernetes.io/instance", peer.release.name).end_object().end_object();
  };
  json.begin_object().member("apiVersion", "networking.k8s.io/v1").member("kind", "NetworkPolicy");
  json.begin_object("metadata").member("name", fmt::format("bidgate-hook-{}", direction.rules));
  json.end_object().begin_object("spec");
  select("podSelector", own);
  json.begin_array("policyTypes").value(direction.type).end_array();
  json.begin_array(direction.rules).begin_object();
  json.key("ports").raw(fmt::format(R"([{{"port":{}}}])", kApiPort));
  json.begin_array(direction.peers).begin_object();
  select("podSelector", other);
  json.begin_object("namespaceSelector").begin_object("matchLabels");
  json.member("kubernetes.io/metadata.name", other.release.name_space).end_object().end_object();
  json.end_object().end_array().end_object().end_array().end_object().end_object();
  return fmt::format("echo {} | {}", text::shell_word(json.str()),
                     kubectl(own.release, "apply -f -"));
}

Outcome obstacle(const std::vector<text::Value>& policies, const Direction& direction,
                 const Peer& own, const Peer& other) {
  Strings isolating;
  Passage best = Passage::Closed;
  for (const text::Value& policy : policies) {
    const Field spec = Field(policy)["spec"];
    if (!lists(spec["policyTypes"], direction.type) || !selects(spec["podSelector"], own.labels))
      continue;
    isolating.push_back(Field(policy)["metadata"]["name"].string());
    for (const Field& rule : spec[direction.rules].items()) {
      best = std::max(best, passage_by(rule, direction, own, other));
    }
  }
  if (isolating.empty() || best == Passage::Open) return std::nullopt;
  const bool closed = best == Passage::Closed;
  return Finding{
      closed ? Verdict::Fail : Verdict::Unknown,
      fmt::format("the NetworkPolicy {} keeps the provider's pod from bidgate's port {}{}",
                  some_of(isolating), kApiPort,
                  closed ? "" : ", unless an ipBlock has the pod's address"),
      {command_that_opens(direction, own, other)}};
}

}  // namespace

Outcome check_network_policy(const Facts& facts) {
  const NetworkFacts& network = *facts.network;
  const Peer bidgate{facts.releases.bidgate, network.bidgate_namespace_labels,
                     facts.chart->pod_labels};
  const Peer provider{facts.releases.provider, network.provider_namespace_labels,
                      facts.provider->pod_labels};
  if (provider.labels.empty()) throw InputError("the provider has no StatefulSet");
  if (Outcome found = obstacle(network.bidgate_policies, kIngress, bidgate, provider)) return found;
  if (Outcome found = obstacle(network.provider_policies, kEgress, provider, bidgate)) return found;
  return fine("no NetworkPolicy keeps the provider from bidgate");
}

}  // namespace bidgate::setup
