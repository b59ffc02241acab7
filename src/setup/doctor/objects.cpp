#include "objects.h"

#include <fmt/core.h>

#include "bidgate/kube/objects.h"
#include "bidgate/net/url.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"

namespace bidgate::setup {
namespace {

using Attributes = decltype(ProviderFacts::attributes);

// The chart writes them into a script, as the lines "- key: K" and "value: V".
Attributes attributes_in(std::string_view script) {
  constexpr std::string_view kKey = "- key:";
  constexpr std::string_view kValue = "value:";
  Attributes attributes;
  for (std::string_view line : text::split(script, '\n')) {
    line = text::trim(line);
    if (line.starts_with(kKey)) attributes.emplace_back(text::trim(line.substr(kKey.size())), "");
    if (line.starts_with(kValue) && !attributes.empty()) {
      attributes.back().second = text::trim(line.substr(kValue.size()));
    }
  }
  return attributes;
}

}  // namespace

StringMap labels_of(const text::Field& object) {
  StringMap labels;
  for (const text::Field& label : object["metadata"]["labels"].members()) {
    labels.emplace(label.key(), label.string());
  }
  return labels;
}

NodeFacts node_facts(const text::Field& node, std::string_view image) {
  const text::Field status = node["status"];
  const std::vector<text::Field> images = status["images"].items();
  NodeFacts facts{
      std::get<cluster::NodeSeen>(kube::read_seen(cluster::Kind::Nodes, node.value()).event).node,
      status["nodeInfo"]["kubeletVersion"].string_or("").find("k3s") != std::string::npos,
      images.size()};
  const std::string_view last_name = image.substr(image.rfind('/') + 1);
  for (const text::Field& listed : images) {
    for (const text::Field& name : listed["names"].items()) {
      if (name.string().ends_with(last_name)) facts.images.push_back(name.string());
    }
  }
  return facts;
}

PodFacts pod_facts(const text::Field& pod) {
  const text::Field status = pod["status"];
  const text::Field container = pod["spec"]["containers"].items().at(0);
  PodFacts facts{.name = pod["metadata"]["name"].string(),
                 .image = container["image"].string_or(""),
                 .labels = labels_of(pod),
                 .node = pod["spec"]["nodeName"].string_or("")};
  for (const text::Field& port : container["ports"].items()) {
    if (status["podIP"] && port["name"].string_or("") == "api")
      facts.api_port = port["containerPort"].string();
  }
  const auto note_wait = [&](const text::Field& state) {
    if (!state["reason"] || !facts.waiting.empty()) return;
    facts.waiting = state["reason"].string();
    facts.cause = state["message"].string_or("");
  };
  for (const text::Field& condition : status["conditions"].items()) {
    const bool holds = condition["status"].string_or("") == "True";
    if (condition["type"].string() == "Ready") facts.ready = holds;
    if (condition["type"].string() == "PodScheduled" && !holds) note_wait(condition);
  }
  for (const char* kind : {"initContainerStatuses", "containerStatuses"}) {
    for (const text::Field& each : status[kind].items()) {
      note_wait(each["state"]["waiting"]);
      if (each["lastState"]["terminated"]["reason"].string_or("") == "OOMKilled") {
        facts.ran_out_of_memory = true;
      }
    }
  }
  if (pod["metadata"]["deletionTimestamp"]) {
    facts.ready = false;
    facts.waiting = "Terminating";
  }
  return facts;
}

ProviderFacts provider_facts(const ProviderObjects& provider, const HelmRecord* record) {
  ProviderFacts facts{
      provider.script(), labels_of(text::Field(provider.workload)["spec"]["template"]),
      attributes_in(text::Field(provider.scripts)["data"]["create_provider.sh"].string_or(""))};
  if (record == nullptr) return facts;
  facts.chart_version = record->chart_version();
  if (!facts.attributes.empty()) return facts;
  for (const text::Field& attribute : record->values()["attributes"].items()) {
    facts.attributes.emplace_back(attribute["key"].string_or(""), attribute["value"].string_or(""));
  }
  return facts;
}

Registration registration_of(const text::Field& configuration) {
  const std::vector<text::Field> webhooks = configuration["webhooks"].items();
  if (webhooks.empty()) return {"Ignore"};
  const text::Field client = webhooks.front()["clientConfig"];
  return {webhooks.front()["failurePolicy"].string(),
          text::base64_decode(client["caBundle"].string_or("")),
          client["url"] ? client["url"].parse(net::parse_url).target
                        : client["service"]["path"].string_or("")};
}

std::int64_t percentage_to_score(std::string_view yaml) {
  constexpr std::string_view kKey = "percentageOfNodesToScore";
  const text::Value root = text::parse_yaml(yaml);
  const text::Field config(root);
  for (const text::Field& profile : config["profiles"].items()) {
    const bool is_default =
        profile["schedulerName"].string_or("default-scheduler") == "default-scheduler";
    if (is_default && profile[kKey]) return profile[kKey].integer();
  }
  return config[kKey] ? config[kKey].integer() : 0;
}

HealthFacts read_health(const net::Fetched& answer) {
  Seen<text::Value> body;
  body.see([&] { return text::parse_json(answer.response.body); });
  if (!body.known() || !body->is_map())
    throw InputError(answer.ok() ? "the answer is not bidgate's" : answer.error());
  const text::Field report(*body);
  if (!report["checks"]) {
    // From a copy that waits, or from the API server's proxy.
    const std::string words =
        report["detail"].string_or(report["message"].string_or("the answer is not bidgate's"));
    throw InputError(text::printable(words, 300));
  }
  HealthFacts health{report["mode"].string()};
  for (const text::Field& check : report["checks"].items()) {
    health.checks.push_back(
        {check["name"].string(), check["status"].string(), check["message"].string()});
  }
  return health;
}

}  // namespace bidgate::setup
