#include "bidgate/setup/doctor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "bidgate/net/wait.h"
#include "bidgate/setup/values_file.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "cluster_flags.h"
#include "fleet/own_daemon.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

using setup::Facts;
using setup::Finding;

constexpr std::string_view kChartsImage = "bidgate:" BIDGATE_VERSION;

struct DoctorOptions {
  ClusterOptions cluster;
  ProviderOptions daemon;
  std::string values_file;
  std::string image{kChartsImage};
  bool json = false;
};

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

bool names_a_cluster(const config::Config& config) {
  return !config.cluster.kubeconfig.empty() || !config.cluster.snapshot.empty();
}

// Returns whether the config is that of a daemon on this machine, or in this pod.
bool read_config(const DoctorOptions& options, Facts& facts) {
  const std::string& given = options.daemon.config;
  const std::string file = find_config(given);
  facts.config.see([&] {
    if (file.empty()) throw InputError("there is no config to read: give --config");
    return config::load_config_without_secrets(file);
  });
  if (!given.empty() && !facts.config.known()) throw InputError(facts.config.why_not());
  const bool is_daemons = (given.empty() && !file.empty() && is_set("BIDGATE_CONFIG")) ||
                          (facts.config.known() && names_a_cluster(*facts.config));
  if (is_daemons) facts.config_error = facts.config.why_not();
  if (is_daemons || !given.empty()) {
    facts.config_file = file;
  } else if (!file.empty()) {
    // The package puts a sample there on an admin's machine too.
    facts.config = {};
    facts.config.see([]() -> config::Config { throw InputError("give --config"); });
  }
  return is_daemons;
}

// The chart's config says where its pod and the provider are.
void take_releases_from(const config::Config& config, ClusterOptions& options) {
  if (!config.failover || !options.name_space.empty() || !options.release.empty()) return;
  const setup::Releases usual;
  const auto set = [](std::string& flag, std::string_view value, const std::string& by_default) {
    if (flag.empty() && value != by_default) flag = value;
  };
  set(options.name_space, config.failover->lease->name_space, usual.bidgate.name_space);
  set(options.release, config.failover->lease->name, usual.bidgate.name);
  if (config.provider.status_url.empty()) return;
  const std::string host = net::parse_url(config.provider.status_url).host;
  if (const std::vector<std::string_view> names = text::split(host, '.'); names.size() == 2) {
    set(options.provider_release, names[0], usual.provider.name);
    set(options.provider_namespace, names[1], config.failover->lease->name_space);
  }
}

void ask_health(const ProviderOptions& options, Facts& facts) {
  facts.health.see([&] {
    const Provider daemon = find_daemon(options);
    facts.token.see([&] {
      return daemon.token.empty() ? throw InputError("give the daemon's --config or --token-file")
                                  : daemon.token;
    });
    net::Loop loop;
    net::Client client(loop);
    const net::ClientRequest request{.url = daemon.url.under("/health"),
                                     .timeout = timeout_of(options)};
    const net::Fetched answer = net::fetch_and_wait(loop, client, request).value_or(net::Fetched{});
    return text::read_in(daemon.name(), [&] { return setup::read_health(answer); });
  });
}

// False if there is a cluster, and it did not answer.
bool ask_cluster(const DoctorOptions& options, Facts& facts) {
  const config::Cluster named = facts.config.known() && options.cluster.kubeconfig.empty()
                                    ? facts.config->cluster
                                    : config::Cluster{};
  if (!named.snapshot.empty()) {
    setup::read_cluster(named.snapshot, facts);
    return true;
  }
  setup::Seen<kube::CredentialSource> source;
  source.see([&] {
    return named.kubeconfig.empty() ? options.cluster.credentials()
                                    : kube::find_credentials(named.kubeconfig);
  });
  facts.has_daemons_credentials =
      !named.kubeconfig.empty() || (source.known() && source->kubeconfigs.empty());
  try {
    setup::Kubernetes cluster(*source, timeout_of(options.daemon));
    setup::read_cluster(cluster, facts);
    return true;
  } catch (const std::runtime_error& error) {
    if (!facts.health.known()) throw;
    facts.why_no_cluster = error.what();
    return !source.known();
  }
}

void print_findings(const std::vector<Finding>& findings) {
  constexpr std::array kColours{Colour::Green, Colour::Dim, Colour::Yellow, Colour::Red};
  std::array<int, kColours.size()> counts{};
  for (const auto& [verdict, message, cure, check] : findings) {
    const auto level = static_cast<std::size_t>(verdict);
    ++counts.at(level);
    print_line(Cell(fmt::format("{:<8}", name_of(verdict)), kColours.at(level))
                   .append(fmt::format("{:<14}  ", check), Colour::Bold)
                   .append(message));
    // Whole, however long, since it is pasted.
    for (const std::string& command : cure) {
      fmt::print("\n    {}{}", text::printable(command, command.size() * 4),
                 &command == &cure.back() ? "\n\n" : "");
    }
  }
  fmt::print("\n{} failed, {} warned, {} could not be checked, and {} passed.\n", counts[3],
             counts[2], counts[1], counts[0]);
}

void print_findings_json(const std::vector<Finding>& findings, setup::Verdict worst) {
  text::JsonWriter json;
  json.begin_object().member("status", name_of(worst)).begin_array("checks");
  for (const auto& [verdict, message, cure, check] : findings) {
    json.begin_object()
        .member("name", check)
        .member("status", name_of(verdict))
        .member("message", message);
    if (!cure.empty()) json.member("cure", fmt::to_string(fmt::join(cure, "\n")));
    json.end_object();
  }
  fmt::print("{}\n", json.end_array().end_object().str());
}

int run_doctor(const DoctorOptions& given) {
  DoctorOptions options = given;
  timeout_of(options.daemon);
  Facts facts{.values_file = options.values_file,
              .image = options.image,
              .image_is_charts = options.image == kChartsImage};
  if (!facts.values_file.empty())
    facts.file_value = text::parse_file(facts.values_file, setup::script_value_in);
  const bool beside_daemon = read_config(options, facts);
  if (facts.config.known()) take_releases_from(*facts.config, options.cluster);
  facts.releases = options.cluster.releases();
  facts.flags = options.cluster.flags();

  const bool told_where = !options.daemon.urls.empty() || is_set("BIDGATE_URL");
  ProviderOptions daemon = options.daemon;
  if (!beside_daemon) daemon.config.clear();  // Its address is one that the chart replaces.
  if (told_where || beside_daemon) ask_health(daemon, facts);
  const bool answered = ask_cluster(options, facts) && (!told_where || facts.health.known());

  const std::vector<Finding> findings = setup::diagnose(facts);
  const setup::Verdict worst = std::ranges::max(findings, {}, &Finding::verdict).verdict;
  options.json ? print_findings_json(findings, worst) : print_findings(findings);
  if (worst == setup::Verdict::Fail) return 1;
  return answered ? 0 : 2;
}

}  // namespace

void add_doctor(Commands& commands) {
  auto [command, options] =
      commands.add("doctor", "What would stop bids, and the command that cures each", run_doctor);
  command.add_option("values", options.values_file,
                     "The provider's file of Helm values, to check that it has the hook");
  command.add_option("--url", options.daemon.urls, "The daemon, if the API server cannot reach it")
      ->allow_extra_args(false);
  add_access_options(command, options.daemon);
  command.get_option("--config")->description("The config to check, until the chart runs one");
  command.add_option("--image", options.image, "The image to look for, until the chart names one")
      ->capture_default_str();
  add_cluster_options(command, options.cluster);
  command.add_flag("--json", options.json, "Print JSON instead of lines");
}

}  // namespace bidgate::cli
