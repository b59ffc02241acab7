#pragma once

// How every command finds its own daemon, and that daemon's token. Each comes from the first of
// these that has it: the flags, --config among them; $BIDGATE_URL and $BIDGATE_TOKEN; the config
// that find_config() names; and the default address. All of it throws InputError.

#include <optional>
#include <string>

#include "ask.h"
#include "bidgate/config/config.h"

namespace bidgate::cli {

// `given`, or else $BIDGATE_CONFIG, or else /etc/bidgate/bidgate.yaml if that can be read. Empty if
// there is none, or if $BIDGATE_CONFIG is set to nothing.
std::string find_config(const std::string& given = "");

// For a command that is about one daemon.
Provider find_daemon(const ProviderOptions& options);

// The file of a journal: `given`; or else `configured`, which is that of --config; or else that of
// the config that find_config() names. Empty if the daemon must be asked instead.
std::string find_journal(const ProviderOptions& options, const std::string& given = "",
                         const std::string& configured = "");

// Does nothing unless `provider` is at the address that the config listens on.
void add_token_of(const config::Server& server, Provider& provider);

// The parts of find_daemon(), for commands that ask other providers too.
class OwnDaemon {
 public:
  explicit OwnDaemon(const ProviderOptions& options);

  // Where it is, whatever --url says.
  net::Url url() const;

  // A config's token goes only to the address that the config listens on. $BIDGATE_TOKEN goes only
  // to url() and $BIDGATE_URL, unless the user has said that `provider` is their own.
  void add_token(Provider& provider, bool said_to_be_own) const;

 private:
  std::optional<config::Server> given_;  // By --config.
  std::optional<config::Server> found_;
  std::string why_not_found_;
};

// A bare "host:port" is HTTPS, unless it is this machine.
net::Url parse_address(const std::string& address);
std::string parse_token(std::string_view saved);

// Of --token or --token-file. Nothing if neither was given.
std::optional<std::string> token_in_flags(const ProviderOptions& options);

}  // namespace bidgate::cli
