#include "own_daemon.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"

namespace bidgate::cli {
namespace {

constexpr const char* kInstalledConfig = "/etc/bidgate/bidgate.yaml";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return std::string(text::trim(value == nullptr ? "" : value));
}

// Only these two sections are read. A daemon goes on with its old config while the file has a
// mistake, and that is just when it is asked how it is.
config::Config read_whereabouts(const std::string& file) {
  return text::parse_file(file, [&](std::string_view yaml) {
    text::Value document = text::parse_yaml(yaml);
    std::erase_if(document.members, [](const text::Member& section) {
      return section.key != "server" && section.key != "journal";
    });
    return config::parse_config(text::JsonWriter().tree(document).take(), text::folder_of(file));
  });
}

net::Url url_of(config::ListenAddress address) {
  if (address.host == "0.0.0.0") address.host = "127.0.0.1";
  if (address.host == "::") address.host = "::1";
  return net::parse_url("http://" + address.str());
}

bool listens_at(const config::ListenAddress& listen, const net::Url& url) {
  if (url.tls || url.port != listen.port) return false;
  if (url.host == listen.host) return true;
  if (listen.host == "0.0.0.0" || listen.host == "::") return net::is_loopback(url.host);
  return url.host == "localhost" && (listen.host == "127.0.0.1" || listen.host == "::1");
}

}  // namespace

std::string find_config(const std::string& given) {
  if (!given.empty()) return given;
  const char* named = std::getenv("BIDGATE_CONFIG");
  const std::string file = named == nullptr ? kInstalledConfig : named;
  // The image names that file, and also runs without it.
  return file == kInstalledConfig && ::access(kInstalledConfig, R_OK) != 0 ? "" : file;
}

Provider find_daemon(const ProviderOptions& options) {
  if (options.urls.size() > 1) throw InputError("this is for one daemon: give one --url");
  const OwnDaemon own(options);
  Provider daemon{options.urls.empty() ? own.url() : parse_address(options.urls.front())};
  daemon.token = token_in_flags(options).value_or("");
  own.add_token(daemon, /*said_to_be_own=*/true);
  return daemon;
}

std::string find_journal(const ProviderOptions& options, const std::string& given,
                         const std::string& configured) {
  if (!options.urls.empty() && !given.empty())
    throw InputError("give a journal or --url, not both");
  if (!options.urls.empty() || !given.empty()) return given;
  // A config that was copied from the daemon's machine names a file that is not here.
  if (std::error_code error; std::filesystem::exists(configured, error)) return configured;
  if (!variable("BIDGATE_URL").empty()) return "";
  const std::string file = find_config();
  if (file.empty()) return configured;
  const std::optional<config::Journal> journal = read_whereabouts(file).journal;
  // SQLite's readers write beside the file.
  const bool usable = journal && ::access(journal->path.c_str(), R_OK) == 0 &&
                      ::access(text::folder_of(journal->path).c_str(), W_OK) == 0;
  return usable ? journal->path : "";
}

void add_token_of(const config::Server& server, Provider& provider) {
  if (server.token_file.empty() || !listens_at(server.listen, provider.url)) return;
  try {
    provider.token = text::parse_file(server.token_file, parse_token);
    provider.why_no_token.clear();
  } catch (const InputError& error) {
    provider.why_no_token = error.what();
  }
}

OwnDaemon::OwnDaemon(const ProviderOptions& options) {
  if (!options.config.empty()) given_ = read_whereabouts(options.config).server;
  try {
    if (const std::string file = find_config(); !file.empty())
      found_ = read_whereabouts(file).server;
  } catch (const InputError& error) {
    why_not_found_ = error.what();
  }
}

net::Url OwnDaemon::url() const {
  if (given_) return url_of(given_->listen);
  if (const std::string address = variable("BIDGATE_URL"); !address.empty())
    return parse_flag("BIDGATE_URL", address, parse_address);
  if (!why_not_found_.empty()) throw InputError(why_not_found_);
  return url_of(found_.value_or(config::Server{}).listen);
}

void OwnDaemon::add_token(Provider& provider, bool said_to_be_own) const {
  if (provider.token.empty() && given_) add_token_of(*given_, provider);
  if (const std::string token = variable("BIDGATE_TOKEN");
      provider.token.empty() && !token.empty()) {
    const std::string address = variable("BIDGATE_URL");
    const bool is_own =
        said_to_be_own || (given_ && listens_at(given_->listen, provider.url)) ||
        (address.empty() ? listens_at(found_.value_or(config::Server{}).listen, provider.url)
                         : parse_address(address) == provider.url);
    if (is_own) provider.token = parse_flag("BIDGATE_TOKEN", token, parse_token);
  }
  if (provider.token.empty() && found_) add_token_of(*found_, provider);
  if (said_to_be_own && provider.token.empty() && provider.why_no_token.empty())
    provider.why_no_token = "give it with --token-file or BIDGATE_TOKEN";
}

net::Url parse_address(const std::string& address) {
  // Both are legal in a host's name, so what follows them would be sent to the name servers.
  if (address.find_first_of(",;") != std::string::npos) {
    throw InputError("a URL has no comma or semicolon: put a space between it and what follows");
  }
  if (address.find("://") != std::string::npos) return net::parse_url(address);
  const net::Url plain = net::parse_url("http://" + address);
  return net::is_loopback(plain.host) ? plain : net::parse_url("https://" + address);
}

std::string parse_token(std::string_view saved) {
  return text::token_in(saved, "a token is one word of ASCII characters");
}

std::optional<std::string> token_in_flags(const ProviderOptions& options) {
  if (!options.token.empty()) return parse_token(options.token);
  if (!options.token_file.empty()) return text::parse_file(options.token_file, parse_token);
  return std::nullopt;
}

}  // namespace bidgate::cli
