// Whether orders reach the daemon, and it is set to bid on them.

#include <fmt/format.h>

#include "bidgate/net/url.h"
#include "bidgate/setup/hook_script.h"
#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {
namespace {

using policy::Mode;

std::string mode_of(const Facts& facts) {
  if (facts.health.known()) return facts.health->mode;
  return std::string(name_of(facts.config->settings->mode));
}

std::string config_file_of(const Facts& facts) {
  const bool is_admins = !facts.config_file.empty() && !facts.has_daemons_credentials;
  return text::shell_word(is_admins || !facts.is_at(Stage::InCluster) ? facts.config_file
                                                                      : "bidgate.yaml");
}

std::string hook_command(const Facts& facts, std::string_view verb) {
  return fmt::format("bidgate hook {}{}{}", verb, facts.flags,
                     facts.values_file.empty() ? "" : ' ' + text::shell_word(facts.values_file));
}

Strings install_again(const Facts& facts) {
  if (facts.is_at(Stage::InCluster)) return {hook_command(facts, "install")};
  return {
      fmt::format("{} --set bidpricescript=\"$(bidgate hook --config {} --url \"${{ADDRESS:?}}\" | "
                  "base64 -w0)\"",
                  provider_upgrade(facts.releases.provider, facts.provider->chart_version),
                  config_file_of(facts))};
}

bool leads_to_service(const std::string& address, const Facts& facts) {
  if (facts.chart->url.empty()) throw InputError("bidgate's Service is missing");
  const net::Url right = net::parse_url(facts.chart->url);
  net::Url url;
  try {
    url = net::parse_url(address.find("://") == std::string::npos ? "http://" + address : address);
  } catch (const InputError&) {
    return false;
  }
  const Releases& releases = facts.releases;
  const bool neighbours = releases.bidgate.name_space == releases.provider.name_space;
  const bool is_host = url.host == right.host || url.host == facts.chart->cluster_ip ||
                       (url.host + '.').starts_with(right.host + ".svc.") ||
                       (neighbours && url.host == releases.bidgate_name());
  return is_host && !url.tls && url.port == right.port &&
         (url.target == "/" || url.target == "/v1/bid");
}

Finding without_hook(const Facts& facts) {
  if (*facts.stage == Stage::NotInstalled)
    return fine("the provider has a script for the hook to replace");
  // Observing comes first, and then the hook is only the next step.
  const bool observing = mode_of(facts) == name_of(Mode::Observe);
  return {observing ? Verdict::Warn : Verdict::Fail,
          "the provider's price script is not bidgate's hook, so no order reaches bidgate",
          install_again(facts)};
}

}  // namespace

Outcome check_config(const Facts& facts) {
  if (facts.config_error.empty()) return std::nullopt;
  Finding finding{Verdict::Fail, "the daemon cannot start with its config: " + facts.config_error};
  if (facts.is_at(Stage::InCluster)) {
    finding.message += ". Correct it in the file, or add a --set if it is under the value `config`";
    const std::string file = config_file_of(facts);
    finding.cure = {fmt::format("bidgate config check {} && {}", file,
                                upgrade_with(facts, "--set-file configFile=" + file))};
  }
  return finding;
}

Outcome check_mode(const Facts& facts) {
  if (facts.is_at(Stage::NotInstalled)) return std::nullopt;
  const std::string mode = mode_of(facts);
  if (mode == name_of(Mode::Observe)) return fine("observe: the rules only record");
  if (mode != name_of(Mode::Paused)) return fine(mode);
  Finding finding{Verdict::Fail, "paused: every order is declined"};
  const bool in_cluster = facts.is_at(Stage::InCluster);
  const bool in_file = !in_cluster || (facts.chart.known() && facts.chart->file_mode == mode);
  const std::string file = config_file_of(facts);
  if (in_file && (in_cluster || !facts.config_file.empty())) {
    finding.cure.push_back("sed -i 's/^mode:.*/mode: enforce/' " + file);
  }
  if (in_cluster) {
    finding.cure.push_back(
        upgrade_with(facts, in_file ? "--set config.mode= --set-file configFile=" + file
                                    : "--set config.mode=enforce"));
  }
  return finding;
}

Outcome check_hook(const Facts& facts) {
  const std::optional<std::string>& script = facts.provider->script;
  if (!script) {
    return Finding{
        Verdict::Fail,
        "the provider runs no price script, and its `scale` pricing gives GPUs away. Giving "
        "it one restarts it, and its pod then needs room",
        stock_script_commands(facts.releases.provider, facts.provider->chart_version)};
  }
  const std::optional<Hook> hook = read_hook(*script);
  if (!hook) return without_hook(facts);
  if (*facts.stage == Stage::NotInstalled) {
    if (hook->url.find(facts.releases.bidgate_name() + '.' + facts.releases.bidgate.name_space) ==
        std::string::npos) {
      throw InputError(
          fmt::format("the hook asks {}: give that daemon's --config or --url", hook->url));
    }
    return Finding{
        hook->falls_back ? Verdict::Warn : Verdict::Fail,
        fmt::format("the hook asks {}, but bidgate is not installed, so {}", hook->url,
                    hook->falls_back ? "the old script answers" : "every order is declined"),
        {hook_command(facts, "remove")}};
  }
  const auto renew = [&](Verdict verdict, std::string message) {
    return Finding{verdict, std::move(message), install_again(facts)};
  };
  if (facts.is_at(Stage::InCluster) && !leads_to_service(hook->url, facts)) {
    return renew(Verdict::Fail, fmt::format("the hook asks {}, and bidgate is at {}", hook->url,
                                            facts.chart->url));
  }
  if (hook->token != *facts.token) {
    return renew(Verdict::Fail, "the hook's token is not today's, so every order is declined");
  }
  if (write_hook(*hook) != *script) {
    return renew(Verdict::Warn, "the hook was edited, or is from another version of bidgate");
  }
  return fine(fmt::format("it asks {} with today's token, and with no answer it {}", hook->url,
                          hook->falls_back ? "runs the old script" : "declines"));
}

Outcome check_next_upgrade(const Facts& facts) {
  const std::optional<Hook> hook = read_hook(facts.provider->script.value_or(""));
  if (!hook || facts.is_at(Stage::NotInstalled)) return std::nullopt;
  const auto loses = [&](const std::string& value) {
    const std::optional<Hook> next = hook_in_value(value);
    return !next || next->url != hook->url || next->token != hook->token;
  };
  const auto lost = [&](const std::string& how) {
    return Finding{Verdict::Warn,
                   fmt::format("an upgrade of the provider with {} would replace the hook", how),
                   install_again(facts)};
  };
  const std::string& file = facts.values_file;
  if (!file.empty() && loses(*facts.file_value)) return lost("-f " + file);
  if (loses(*facts.provider->reused_value)) return lost("--reuse-values");
  return fine(file.empty()
                  ? "--reuse-values keeps the hook. To check a file of values too, give its name"
                  : fmt::format("--reuse-values and -f {} keep the hook", file));
}

Outcome check_health(const Facts& facts) {
  if (facts.health.known())
    return fine("the daemon answers. Any check of its own that is not ok follows");
  if (facts.is_at(Stage::NotInstalled) && facts.health.why_not().empty()) return std::nullopt;
  if (!facts.is_at(Stage::InCluster) || facts.has_daemons_credentials)
    throw InputError(facts.health.why_not());
  return Finding{Verdict::Unknown,
                 "not checked: " + facts.health.why_not(),
                 {kubectl(facts.releases.bidgate, fmt::format("exec svc/{} -- bidgate doctor",
                                                              facts.releases.bidgate_name()))}};
}

}  // namespace bidgate::setup
