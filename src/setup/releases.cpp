#include "bidgate/setup/releases.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"

namespace bidgate::setup {
namespace {

using text::Field;

constexpr std::string_view kStrategyVariable = "AKASH_BID_PRICE_STRATEGY";

// Both charts follow Helm's custom.
std::string full_name(const Release& release, std::string_view chart, std::size_t most) {
  const bool named = release.name.find(chart) != std::string::npos;
  std::string name =
      (named ? release.name : fmt::format("{}-{}", release.name, chart)).substr(0, most);
  if (name.ends_with('-')) name.pop_back();
  return name;
}

// The pod's, which is not the chart's own if `token.existingSecret` is set.
std::string token_secret_of(const Field& workload, std::string usual) {
  for (const Field& volume : workload["spec"]["template"]["spec"]["volumes"].items()) {
    for (const Field& source : volume["projected"]["sources"].items()) {
      for (const Field& item : source["secret"]["items"].items()) {
        if (item["path"].string_or("") == "token") return source["secret"]["name"].string();
      }
    }
  }
  return usual;
}

// The chart sets it in a ConfigMap, or in the pod, or in both.
std::string strategy_of(Kubernetes& cluster, const std::string& name_space,
                        const ProviderObjects& provider) {
  const Field pod = Field(provider.workload)["spec"]["template"]["spec"];
  for (const Field& container : pod["containers"].items()) {
    for (const Field& variable : container["env"].items()) {
      if (variable["name"].string() == kStrategyVariable) return variable["value"].string_or("");
    }
  }
  const text::Value main =
      cluster.get(path_of("v1", "configmaps", name_space, provider.name + "-main"));
  return Field(main)["data"][kStrategyVariable].string_or("");
}

}  // namespace

std::string Releases::bidgate_name() const {
  return full_name(bidgate, "bidgate", 52);
}

std::string Releases::provider_name() const {
  return full_name(provider, "provider", 63);
}

std::optional<std::string> read_service_url(Kubernetes& cluster, const Releases& releases) {
  const std::string& name_space = releases.bidgate.name_space;
  const std::string name = releases.bidgate_name();
  const text::Value service = cluster.get(path_of("v1", "services", name_space, name));
  for (const Field& port : Field(service)["spec"]["ports"].items()) {
    if (port["name"].string_or("") != "api") continue;
    return fmt::format("http://{}.{}:{}", name, name_space, port["port"].integer());
  }
  return std::nullopt;
}

std::string read_token(Kubernetes& cluster, const Releases& releases) {
  const std::string& name_space = releases.bidgate.name_space;
  const text::Value workload =
      cluster.get(path_of("apps/v1", "statefulsets", name_space, releases.bidgate_name()));
  const std::string name = token_secret_of(Field(workload), releases.bidgate_name());
  const text::Value secret = cluster.get(path_of("v1", "secrets", name_space, name));
  const std::string place = fmt::format("the Secret {} in {}", name, name_space);
  std::string token =
      text::token_in(text::base64_decode(Field(secret)["data"]["token"].string_or("")),
                     place + " must hold a token of one line of ASCII", text::Spaces::Allowed);
  if (token.empty()) throw InputError(place + " is missing, or has no token");
  return token;
}

std::optional<std::string> ProviderObjects::script() const {
  const std::string script = Field(scripts)["data"][kScriptFile].string_or("");
  const bool runs_it = strategy.empty() || strategy == "shellScript";
  return runs_it && !text::trim(script).empty() ? std::optional(script) : std::nullopt;
}

ProviderObjects read_provider(Kubernetes& cluster, const Releases& releases) {
  const Release& release = releases.provider;
  ProviderObjects provider{releases.provider_name()};
  // By its label, since the chart's values can rename it.
  cluster.list(path_of("apps/v1", "statefulsets", release.name_space) +
                   "?labelSelector=app.kubernetes.io/instance%3D" +
                   net::percent_encode(release.name),
               [&](const Field& workload) {
                 provider.name = workload["metadata"]["name"].string();
                 provider.workload = workload.value();
               });
  provider.scripts =
      cluster.get(path_of("v1", "configmaps", release.name_space, provider.scripts_name()));
  if (provider.scripts.is_null()) {
    throw InputError(fmt::format(
        "there is no provider release {} in the namespace {}: `helm list -A` shows what to give as "
        "--provider-release and --provider-namespace",
        release.name, release.name_space));
  }
  provider.strategy = strategy_of(cluster, release.name_space, provider);
  return provider;
}

std::vector<HelmRecord> read_records(Kubernetes& cluster, const Release& release) {
  std::vector<HelmRecord> records;
  cluster.list(path_of("v1", "secrets", release.name_space) + "?labelSelector=" +
                   net::percent_encode("owner=helm,status!=superseded,name=" + release.name),
               [&](const Field& secret) { records.emplace_back(secret); });
  std::ranges::sort(records, std::greater(), &HelmRecord::revision);
  const auto deployed = std::ranges::find(records, "deployed", &HelmRecord::status);
  std::vector<HelmRecord> current;
  if (!records.empty()) current.push_back(records.front());
  if (deployed != records.begin() && deployed != records.end()) current.push_back(*deployed);
  return current;
}

std::string provider_upgrade(const Release& release, const std::string& chart_version) {
  return fmt::format("helm upgrade {} akash/provider -n {}{} --reuse-values",
                     text::shell_word(release.name), text::shell_word(release.name_space),
                     chart_version.empty() ? "" : " --version " + text::shell_word(chart_version));
}

std::vector<std::string> stock_script_commands(const Release& release,
                                               const std::string& chart_version) {
  return {fmt::format("stock=$(mktemp -d) && helm pull akash/provider{} --untar -d \"$stock\"",
                      chart_version.empty() ? "" : " --version " + text::shell_word(chart_version)),
          provider_upgrade(release, chart_version) +
              " --set bidpricescript=\"$(base64 -w0 "
              "\"$stock\"/provider/scripts/price_script_generic.sh)\""};
}

}  // namespace bidgate::setup
