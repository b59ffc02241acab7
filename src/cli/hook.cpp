#include <fmt/core.h>

#include <algorithm>

#include "bidgate/config/config.h"
#include "bidgate/net/url.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "flags.h"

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

constexpr std::string_view kScript =
#include "price_script.sh.inc"
    ;

// The hook ends up in a ConfigMap, which holds 1 MiB.
constexpr std::size_t kMaxFallbackBytes = std::size_t{512} << 10;

std::string shell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

void replace_line(std::string& script, const std::string& start, const std::string& text) {
  const std::size_t from = script.find('\n' + start) + 1;
  script.replace(from, script.find('\n', from) - from, text);
}

std::string url_of(const HookOptions& options, const config::Server& server) {
  if (options.url.empty()) {
    if (server.listen.host == "0.0.0.0" || server.listen.host == "::" || server.listen.port == 0) {
      throw InputError("server.listen does not say where the provider finds bidgate: give --url");
    }
    return "http://" + server.listen.str();
  }
  const bool has_scheme = options.url.find("://") != std::string::npos;
  const net::Url url = net::parse_url(has_scheme ? options.url : "http://" + options.url);
  if (url.tls) throw InputError("--url must start with http://, since bash has no TLS");
  return url.under("").str();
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

// As the provider's chart would install it: YAML drops carriage returns.
std::string clean_script(std::string_view saved) {
  std::string script(text::without_byte_order_mark(saved));
  // "#!" as `helm get values` shows it.
  if (script.starts_with("IyE")) script = text::base64_decode(script);
  std::erase(script, '\r');
  if (text::trim(script).empty()) throw InputError("the script is empty");
  if (std::ranges::any_of(script,
                          [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; })) {
    throw InputError("this is not a script in plain text");
  }
  if (script.find("\ndefault_token=") != std::string::npos) {
    throw InputError("this is bidgate's own hook: give the script that it replaced");
  }
  if (!script.ends_with('\n')) script += '\n';
  return script;
}

// What the kernel would run the script with: a program, and at most one argument.
std::string interpreter_of(std::string_view script) {
  if (!script.starts_with("#!")) return "\"$BASH\"";
  const std::string_view line = text::trim(script.substr(2, script.find('\n') - 2));
  const std::size_t gap = line.find_first_of(" \t");
  if (gap == std::string_view::npos) return shell_quoted(line);
  return shell_quoted(line.substr(0, gap)) + ' ' + shell_quoted(text::trim(line.substr(gap)));
}

// Bash reads a script as it goes, so text after the last exit costs the usual run nothing.
std::string fallback_command(const std::string& script) {
  std::string end = "END_OF_FALLBACK";
  while (script.find(end) != std::string::npos) end += "_";
  return fmt::format(
      "# The daemon cannot be reached, so the old script answers.\n"
      "exec {} /dev/fd/9 <<< \"${{order%$'\\n'}}\" 9<< '{}'\n{}{}",
      interpreter_of(script), end, script, end);
}

int run_hook(const HookOptions& options) {
  const config::Server server =
      options.config.empty() ? config::Server{} : config::load_config(options.config).server;
  const std::string url = url_of(options, server);
  const std::string token = token_of(options, server);
  check_that_it_can_work(url, token, options.values);
  std::string script(kScript);
  replace_line(script, "default_url=", "default_url=" + shell_quoted(url));
  replace_line(script, "default_token=", "default_token=" + shell_quoted(token));
  if (!options.fallback.empty()) {
    replace_line(
        script, "decline \"bidgate is unreachable",
        fallback_command(text::parse_file(options.fallback, clean_script, kMaxFallbackBytes)));
  }
  fmt::print("{}",
             options.values ? "bidpricescript: " + text::base64_encode(script) + '\n' : script);
  return 0;
}

}  // namespace

void add_hook(Commands& commands) {
  auto [command, options] = commands.add(
      "hook", "Print the provider's hook, with an address and token filled in", run_hook);
  command.add_option("--url", options.url, "Where the provider finds the daemon")
      ->envname("BIDGATE_URL");
  command.add_option("--token-file", options.token_file, "A file with the daemon's token");
  command.add_option("--token", options.token, "The token itself")->envname("BIDGATE_TOKEN");
  command.add_option("-c,--config", options.config, "Take the address and token from this config");
  command.add_option("--fallback", options.fallback,
                     "The old price script, to run when the daemon cannot be reached");
  command.add_flag("--values", options.values, "Print it as the line for provider.yaml");
}

}  // namespace bidgate::cli
