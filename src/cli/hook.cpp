#include <fmt/core.h>

#include "bidgate/config/config.h"
#include "bidgate/net/url.h"
#include "bidgate/setup/switch_over.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "cluster_flags.h"
#include "fleet/own_daemon.h"
#include "report/output.h"

namespace bidgate::cli {
namespace {

// An empty string was not given. The address and the token come from the config otherwise.
struct HookOptions {
  std::string url;
  std::string token;
  std::string token_file;
  std::string config;
  std::string fallback;
  bool values = false;
};

struct SwitchOptions {
  ClusterOptions cluster;
  std::string values_file;
  std::string old_script;
  std::string url;
  bool no_fallback = false;
};

std::string hook_url(const std::string& given) {
  const bool has_scheme = given.find("://") != std::string::npos;
  const net::Url url = net::parse_url(has_scheme ? given : "http://" + given);
  if (url.tls) throw InputError("--url must start with http://, since bash has no TLS");
  return url.under("").str();
}

std::string url_of(const HookOptions& options, const config::Server& server) {
  if (!options.url.empty()) return hook_url(options.url);
  if (server.listen.host == "0.0.0.0" || server.listen.host == "::" || server.listen.port == 0) {
    throw InputError("server.listen does not say where the provider finds bidgate: give --url");
  }
  return "http://" + server.listen.str();
}

std::string token_of(const HookOptions& options, const config::Server& server) {
  const std::string given = !options.token_file.empty() ? text::read_file(options.token_file)
                            : !options.token.empty()    ? options.token
                                                        : server.token;
  std::string token =
      text::token_in(given, "the token must be one line of ASCII", text::Spaces::Allowed);
  if (token.empty() && !options.token_file.empty()) {
    throw InputError(options.token_file + " is empty");
  }
  return token;
}

// Such a hook fails only once the provider has restarted with it, and then for every order.
void check_that_it_can_work(const std::string& url, const std::string& token, bool for_chart) {
  const bool loopback = net::is_loopback(net::parse_url(url).host);
  if (!loopback && token.empty()) {
    const std::string problem = fmt::format(
        "the hook has no token, and bidgate at {} will refuse it: give --token-file or "
        "BIDGATE_TOKEN",
        url);
    // The provider's chart has no way to set BIDGATE_TOKEN later.
    if (for_chart) throw InputError(problem);
    fmt::print(stderr, "warning: {}\n", problem);
  } else if (loopback && for_chart) {
    fmt::print(stderr, "warning: in the provider's pod, {} is that pod itself: give --url\n", url);
  }
}

// Of --config, or else of the daemon that the other commands would find.
config::Server server_of(const HookOptions& options) {
  if (!options.config.empty()) return config::load_config(options.config).server;
  const bool has_token = !options.token.empty() || !options.token_file.empty();
  if (find_config().empty() || (has_token && !options.url.empty())) return {};
  // The hook is for this daemon, by whatever name the provider knows it.
  const Provider own = find_daemon({});
  return {.listen = {own.url.host, own.url.port}, .token = own.token};
}

int run_hook(const HookOptions& options) {
  const config::Server server = server_of(options);
  setup::Hook hook{url_of(options, server), token_of(options, server)};
  check_that_it_can_work(hook.url, hook.token, options.values);
  hook.falls_back = !options.fallback.empty();
  if (hook.falls_back) hook.old = setup::read_old_script(options.fallback);
  const std::string script = setup::write_hook(hook);
  fmt::print("{}",
             options.values ? "bidpricescript: " + text::base64_encode(script) + '\n' : script);
  return 0;
}

template <auto change>
int run_switch(const SwitchOptions& options) {
  setup::Switch wanted{options.cluster.releases(), options.values_file};
  if (!options.old_script.empty()) wanted.old = setup::read_old_script(options.old_script);
  if (!options.url.empty()) wanted.url = hook_url(options.url);
  wanted.falls_back = !options.no_fallback;
  setup::Kubernetes cluster(options.cluster.credentials(), std::chrono::seconds(30));
  for (const std::string& line : change(cluster, wanted)) print_line(line);
  return 0;
}

void add_switches(Commands& commands, CLI::App& hook) {
  const auto add = [&](const char* name, const char* help, auto run) {
    const auto added = commands.add(name, help, run, &hook);
    added.first.add_option(
        "values", added.second.values_file,
        "The provider's file of Helm values, in which to set bidpricescript too");
    add_cluster_options(added.first, added.second.cluster);
    return added;
  };
  auto [install, to_install] = add("install", "Give the running provider the hook, with no restart",
                                   run_switch<setup::install_hook>);
  install.add_flag("--no-fallback", to_install.no_fallback,
                   "Decline when the daemon cannot be reached, and only keep the old script");
  install.add_option("--fallback", to_install.old_script, "The old script, if not the provider's");
  install.add_option("--url", to_install.url,
                     "Where the provider finds the daemon, if not its Service");
  auto [remove, to_remove] =
      add("remove", "Give it its old script again", run_switch<setup::remove_hook>);
  remove.add_option("--script", to_remove.old_script,
                    "The old script, if the hook does not hold it");
  hook.require_subcommand(0, 1);
}

}  // namespace

void add_hook(Commands& commands) {
  CLI::App& command = *commands.app.add_subcommand(
      "hook", "Print the provider's hook, with an address and token filled in, or install it");
  const auto kept = std::make_shared<HookOptions>();
  HookOptions& options = *kept;
  command.callback([&commands, &command, kept] {
    if (command.get_subcommands().empty()) {
      commands.chosen = [kept] { return run_hook(*kept); };
    } else if (!command.parse_order().empty()) {
      throw CLI::ValidationError("the flags of `install` and `remove` go after that word");
    }
  });
  command.add_option("--url", options.url, "Where the provider finds the daemon")
      ->envname("BIDGATE_URL");
  command.add_option("--token-file", options.token_file, "A file with the daemon's token");
  command.add_option("--token", options.token, "The token itself")->envname("BIDGATE_TOKEN");
  command.add_option("-c,--config", options.config, "Take the address and token from this config");
  command.add_option("--fallback", options.fallback,
                     "The old price script, to run when the daemon cannot be reached");
  command.add_flag("--values", options.values, "Print it as the line for provider.yaml");
  add_switches(commands, command);
}

}  // namespace bidgate::cli
