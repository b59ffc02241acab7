#include "bidgate/setup/switch_over.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "bidgate/setup/values_file.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::setup {
namespace {

using text::Field;

struct Places {
  ProviderObjects provider;
  std::string script;  // In the ConfigMap.
  std::vector<HelmRecord> records;
  std::string values_yaml;
};

Places read_places(Kubernetes& cluster, const Switch& wanted) {
  const Release& release = wanted.releases.provider;
  if (wanted.values_file == "-")
    throw InputError("the values must be a file, since they are edited");
  std::string yaml = wanted.values_file.empty() ? "" : text::read_file(wanted.values_file);
  ProviderObjects provider = read_provider(cluster, wanted.releases);
  std::vector<HelmRecord> records = read_records(cluster, release);
  const std::optional<std::string> script = provider.script();
  if (!script) {
    const std::string version = records.empty() ? "" : records.back().chart_version();
    throw InputError(fmt::format(
        "the provider runs no price script, and so uses `scale` pricing. Giving it one takes a "
        "restart, after which its pod needs room. Do that once:\n  {}\nThen run this again",
        fmt::join(stock_script_commands(release, version), "\n  ")));
  }
  return {std::move(provider), *script, std::move(records), std::move(yaml)};
}

// What the provider ran before it had a hook.
std::optional<OldScript> old_script_of(const Places& places, const Switch& wanted) {
  if (wanted.old) return wanted.old;
  if (const std::optional<Hook> hook = read_hook(places.script)) return hook->old;
  std::string value = places.records.empty() ? "" : places.records.back().value(kScriptKey);
  // As after a run that was cut short.
  if (const auto hook = hook_in_value(value); hook && hook->old) value = hook->old->helm_value;
  return old_script(places.script, value);
}

// Those of the object's fields that a manager owns, by its entry in `managedFields`.
void write_owned(text::JsonWriter& json, const Field& map, const Field& owned,
                 std::string_view left_out = {}) {
  for (const Field& entry : map.members()) {
    if (entry.key() == left_out || !owned[fmt::format("f:{}", entry.key())]) continue;
    json.member(entry.key(), entry.string());
  }
}

struct Write {
  std::string target;  // With a query.
  std::string_view kind;
  std::string body;
};

// Helm 4 applies server-side, and an upgrade fails on any field that another manager has changed.
// So this is an apply in Helm's name. It repeats all else that Helm applied, or that would go.
Write config_map_write(const Places& places, const Release& release, const std::string& script) {
  const Field map(places.provider.scripts);
  const Field metadata = map["metadata"];
  const std::vector<Field> managers = metadata["managedFields"].items();
  const auto helm = std::ranges::find_if(managers, [](const Field& entry) {
    return entry["operation"].string_or("") == "Apply" &&
           entry["fieldsV1"]["f:metadata"]["f:annotations"]["f:meta.helm.sh/release-name"];
  });
  const text::Value none;
  const Field manager = helm == managers.end() ? Field(none) : *helm;

  text::JsonWriter json;
  json.begin_object().member("apiVersion", "v1").member("kind", "ConfigMap");
  json.begin_object("metadata");
  for (const char* key : {"name", "resourceVersion"}) json.member(key, metadata[key].string());
  for (const std::string key : {"labels", "annotations"}) {
    write_owned(json.begin_object(key), metadata[key],
                manager["fieldsV1"]["f:metadata"]["f:" + key]);
    json.end_object();
  }
  json.end_object().begin_object("data").member(kScriptFile, script);
  write_owned(json, map["data"], manager["fieldsV1"]["f:data"], kScriptFile);
  return {
      path_of("v1", "configmaps", release.name_space, places.provider.scripts_name()) +
          "?force=true&fieldManager=" + net::percent_encode(manager["manager"].string_or("helm")),
      "apply-patch+yaml", json.end_object().end_object().take()};
}

// Writes the script to the ConfigMap, and its value wherever `replaces` says so of the present one.
std::vector<std::string> write_places(Kubernetes& cluster, const Switch& wanted,
                                      const Places& places, const std::string& script,
                                      const std::string& value,
                                      const std::function<bool(const std::string&)>& replaces) {
  const Release& release = wanted.releases.provider;
  std::vector<std::string> said;
  const auto note = [&](bool changes, const std::string& place) {
    said.push_back(fmt::format("{}: {}", changes ? "Changed" : "Unchanged", place));
    return changes;
  };

  const std::string& file = wanted.values_file;
  std::string yaml = places.values_yaml;
  if (!file.empty()) {
    text::read_in(file, [&] {
      if (replaces(script_value_in(yaml))) yaml = with_script_value(yaml, value);
    });
    note(yaml != places.values_yaml, fmt::format("{} in {}", kScriptKey, file));
  }
  std::vector<Write> writes;
  for (const HelmRecord& record : places.records) {
    const std::string present = record.value(kScriptKey);
    if (note(present != value && replaces(present),
             fmt::format("{} in revision {} of the release {}, for --reuse-values", kScriptKey,
                         record.revision(), release.name))) {
      writes.push_back({path_of("v1", "secrets", release.name_space, record.secret_name()) +
                            "?fieldManager=bidgate",
                        "merge-patch+json", record.patch_that_sets(kScriptKey, value)});
    }
  }
  // Last, since it is where a second run finds the old script.
  if (note(script != places.script, "the ConfigMap " + places.provider.scripts_name())) {
    writes.push_back(config_map_write(places, release, script));
  }

  text::read_in("nothing was changed", [&] {
    for (const auto& [target, kind, body] : writes)
      cluster.patch(target + "&dryRun=All", kind, body);
    if (yaml != places.values_yaml) replace_file(file, yaml);
  });
  text::read_in("only a part was changed, so run this again", [&] {
    for (const auto& [target, kind, body] : writes) cluster.patch(target, kind, body);
  });
  if (script != places.script) {
    said.emplace_back("The running provider gets it within about a minute, with no restart.");
  }
  return said;
}

}  // namespace

std::vector<std::string> install_hook(Kubernetes& cluster, const Switch& wanted) {
  const Releases& releases = wanted.releases;
  const std::optional<std::string> url = read_service_url(cluster, releases);
  if (!url) {
    throw InputError(fmt::format(
        "bidgate is not installed: there is no Service {} in the namespace {}. Install it as "
        "docs/switching.md says, or give --release and --namespace",
        releases.bidgate_name(), releases.bidgate.name_space));
  }
  const Places places = read_places(cluster, wanted);
  if (!places.records.empty() && places.records.front().status().starts_with("pending")) {
    throw InputError(
        fmt::format("Helm is in the middle of changing the provider, and would undo this. Wait for "
                    "it, or if it "
                    "was cut short, run `helm rollback {} -n {}`",
                    releases.provider.name, releases.provider.name_space));
  }
  Hook hook{wanted.url.empty() ? *url : wanted.url, read_token(cluster, releases),
            old_script_of(places, wanted)};
  // Renewing a hook must not start the bids that its admin chose to do without.
  const std::optional<Hook> present = wanted.old ? std::nullopt : read_hook(places.script);
  hook.falls_back = wanted.falls_back && hook.old && (!present || present->falls_back);
  const std::string script =
      text::read_in("the provider's script", [&] { return write_hook(hook); });

  std::vector<std::string> said =
      write_places(cluster, wanted, places, script, text::base64_encode(script),
                   [](const auto&) { return true; });
  said.push_back(fmt::format("The hook asks {}. With no answer, it {}.", hook.url,
                             hook.falls_back ? "runs your old script"
                             : hook.old      ? "declines"
                                             : "declines: give --fallback FILE to run a script"));
  if (places.records.empty()) {
    said.emplace_back(
        "Helm has no record of the provider, so whatever deploys it needs the hook in its values.");
  }
  if (wanted.values_file.empty()) {
    said.emplace_back(
        "An upgrade from a file of values would replace the hook: run this with that file's name.");
  }
  return said;
}

std::vector<std::string> remove_hook(Kubernetes& cluster, const Switch& wanted) {
  const Places places = read_places(cluster, wanted);
  const std::optional<OldScript> old = old_script_of(places, wanted);
  if (!old) {
    throw InputError(
        "this hook was made without the script that it replaced: give that with --script FILE");
  }
  std::vector<std::string> said = write_places(
      cluster, wanted, places, read_hook(places.script) ? old->text : places.script,
      old->helm_value, [](const std::string& value) { return hook_in_value(value).has_value(); });
  if (wanted.values_file.empty()) {
    said.emplace_back(
        "A file of values that has the hook would bring it back: run this with that file's name.");
  }
  return said;
}

}  // namespace bidgate::setup
