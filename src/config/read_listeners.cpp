#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "bidgate/config/url.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "listen_address.h"
#include "read_daemon.h"

namespace bidgate::config {
namespace {

constexpr std::size_t kMaxSecretBytes = 4096;
constexpr std::size_t kShortestSecret = 16;
constexpr std::int64_t kMaxRequestRate = 1'000'000;

bool fits_in_header(unsigned char c) {
  return std::isgraph(c) != 0;
}

bool fits_in_path(unsigned char c) {
  return std::isalnum(c) != 0 ||
         std::string_view("-._~+=/").find(static_cast<char>(c)) != std::string_view::npos;
}

std::string read_secret(const Field& field, const std::string& path, bool (*fits)(unsigned char),
                        std::string_view what_fits) {
  return field.parse([&](std::string_view name) {
    // A long word that names no file is likely the secret itself, which no message may repeat.
    const bool unlike_a_path =
        name.find_first_of("./") == name.npos || name.find_first_of("+=") != name.npos;
    if (name.size() >= kShortestSecret && unlike_a_path && access(path.c_str(), F_OK) != 0) {
      throw InputError("cannot read this file. Write its name here, and not what it holds");
    }
    const std::string saved = text::read_file(path, kMaxSecretBytes);
    const std::string_view secret = text::trim(text::without_byte_order_mark(saved));
    if (secret.empty()) {
      throw InputError(
          fmt::format("{0} is empty: fill it with `openssl rand -hex 32 > {0}`", path));
    }
    if (!std::ranges::all_of(secret, fits)) {
      throw InputError(fmt::format("{} must hold one line of {}", path, what_fits));
    }
    return std::string(secret);
  });
}

std::string required_path(const Field& field, const Origin& origin) {
  std::string path = read_path(field, origin);
  if (path.empty()) field.fail("is missing: Kubernetes calls a webhook over TLS only");
  return path;
}

RateLimit read_rate_limit(const Field& map) {
  allow_keys(map, {"per_second", "burst", "total_per_second"});
  const auto read = [&](std::string_view key, std::int64_t fallback) {
    return has_value(map[key]) ? map[key].integer(1, kMaxRequestRate) : fallback;
  };
  const RateLimit defaults;
  const std::int64_t per_second = read("per_second", defaults.per_second);
  return {per_second, read("burst", std::max(defaults.burst, per_second)),
          read("total_per_second", std::max(defaults.total_per_second, per_second))};
}

// As a browser sends it: in lower case, and with no path.
std::string parse_origin(std::string_view text) {
  if (text == "*") return "*";
  std::string origin = text::lower(parse_url(text));
  if (origin.ends_with('/')) origin.pop_back();
  if (origin.find_first_of("/?#@*", origin.find("//") + 2) != std::string::npos) {
    throw InputError(R"(must be "*", or a scheme and a host, as in https://console.akash.network)");
  }
  return origin;
}

}  // namespace

Server read_server(const Field& server, const Origin& origin) {
  allow_keys(server, {"listen", "token_file"});
  Server all{.token_file = read_path(server["token_file"], origin)};
  read_into(all.listen, server["listen"], parse_listen_address);
  if (all.token_file.empty() && !all.listen.loopback()) {
    server["listen"].fail(
        fmt::format("{} is not a loopback address, so server.token_file is required: tenants' pods "
                    "can reach it",
                    all.listen.str()));
  }
  if (!all.token_file.empty() && origin.read_secrets) {
    all.token = read_secret(server["token_file"], all.token_file, fits_in_header,
                            "ASCII characters, without spaces");
  }
  return all;
}

std::optional<Webhook> read_webhook(const Field& webhook, const Origin& origin) {
  if (!has_keys(webhook)) return std::nullopt;
  allow_keys(webhook, {"listen", "cert_file", "key_file", "secret_file"});
  Webhook all{
      webhook["listen"].parse(parse_listen_address), required_path(webhook["cert_file"], origin),
      required_path(webhook["key_file"], origin), read_path(webhook["secret_file"], origin)};
  if (all.secret_file.empty() && !all.listen.loopback()) {
    webhook["listen"].fail(fmt::format(
        "{} is not a loopback address, so webhook.secret_file is required: any pod can reach it",
        all.listen.str()));
  }
  if (!all.secret_file.empty() && origin.read_secrets) {
    all.secret = read_secret(webhook["secret_file"], all.secret_file, fits_in_path,
                             "letters, digits and -._~+=/, since it is part of a URL");
  }
  return all;
}

std::optional<Public> read_public(const Field& section) {
  if (!has_keys(section)) return std::nullopt;
  allow_keys(section, {"listen", "rate_limit", "cors_origins", "trust_forwarded_for"});
  Public all{section["listen"].parse(parse_listen_address), read_rate_limit(section["rate_limit"])};
  if (const Field origins = section["cors_origins"]; has_value(origins)) {
    all.cors_origins.clear();
    for (const Field& item : origins.items()) all.cors_origins.push_back(item.parse(parse_origin));
  }
  if (const Field trust = section["trust_forwarded_for"]; has_value(trust)) {
    all.trust_forwarded_for = trust.boolean();
  }
  return all;
}

}  // namespace bidgate::config
