#include "bidgate/kube/credentials.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::kube {
namespace {

using text::Field;
using text::read_in;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

std::string checked_token(std::string_view saved) {
  return text::token_in(saved, "the token has a space or a character that is not printable ASCII");
}

struct Kubeconfig {
  std::string path;
  text::Value root;
};

// A context, a cluster or a user.
struct Entry {
  std::string path;
  Field field;

  // What kubectl prints in place of a secret is valid both as base64 and as a token.
  Field secret(std::string_view key) const {
    Field found = field[key];
    if (const std::string text = found.string_or("");
        text == "DATA+OMITTED" || text == "REDACTED") {
      found.fail("was left out by `kubectl config view`: run that with --raw");
    }
    return found;
  }

  // `key`-data if it is there, or else the file that `key` names.
  std::string pem(const std::string& key) const {
    const Field data = secret(key + "-data");
    if (!data.string_or("").empty()) return data.parse(text::base64_decode);
    return file(key).value_or("");
  }

  std::optional<std::string> file(std::string_view key) const {
    const std::string name = field[key].string_or("");
    if (name.empty()) return std::nullopt;
    try {
      return text::read_file(text::resolve_path(text::folder_of(path), name));
    } catch (const InputError& error) {
      // Only the cause, without the name: that may be the key or token itself, put here by mistake.
      const std::string_view message = error.what();
      field[key].fail(fmt::format("cannot read this file{}", message.substr(message.rfind(':'))));
    }
  }
};

// The first file that has the name wins. `what` is "context", "cluster" or "user".
Entry find_entry(const std::vector<Kubeconfig>& files, const std::string& what,
                 const std::string& name) {
  for (const Kubeconfig& file : files) {
    const std::optional<Field> found = read_in(file.path, [&]() -> std::optional<Field> {
      for (const Field& entry : Field(file.root)[what + "s"].items()) {
        if (entry["name"].string_or("") == name) return entry[what];
      }
      return std::nullopt;
    });
    if (found) return {file.path, *found};
  }
  throw InputError(
      fmt::format("{}: there is no {} named {}", files.front().path, what, text::in_quotes(name)));
}

std::string current_context(const std::vector<Kubeconfig>& files) {
  for (const Kubeconfig& file : files) {
    std::string name =
        read_in(file.path, [&] { return Field(file.root)["current-context"].string_or(""); });
    if (!name.empty()) return name;
  }
  return read_in(files.front().path, [&] {
    const std::vector<Field> contexts = Field(files.front().root)["contexts"].items();
    if (files.size() == 1 && contexts.size() == 1) return contexts.front()["name"].string();
    throw InputError("current-context is not set, so there is no telling which cluster is meant");
  });
}

void read_cluster(const Entry& cluster, Credentials& credentials) {
  if (const Field proxy = cluster.field["proxy-url"]; !proxy.string_or("").empty()) {
    proxy.fail("is not supported: bidgate connects to the API server directly");
  }
  credentials.server = cluster.field["server"].parse([](const std::string& server) {
    return net::parse_url(server.find("://") == std::string::npos ? "https://" + server : server);
  });
  const Field insecure = cluster.field["insecure-skip-tls-verify"];
  credentials.tls.insecure = insecure && insecure.boolean();
  credentials.tls.server_name = cluster.field["tls-server-name"].string_or("");
  credentials.tls.ca_pem = cluster.pem("certificate-authority");
}

void read_user(const Entry& user, Credentials& credentials) {
  for (const std::string_view key : {"exec", "auth-provider", "username", "as"}) {
    const Field method = user.field[key];
    if (method.value().is_map() || !method.value().text.empty()) {
      method.fail("is not supported: give this user a token, a tokenFile or a client certificate");
    }
  }
  net::TlsOptions& tls = credentials.tls;
  tls.cert_pem = user.pem("client-certificate");
  tls.key_pem = user.pem("client-key");
  if (tls.cert_pem.empty() != tls.key_pem.empty()) {
    user.field.fail("needs both client-certificate and client-key, or neither");
  }
  credentials.token =
      checked_token(user.file("tokenFile").value_or(user.secret("token").string_or("")));
  if (!credentials.token.empty() && !credentials.server.tls &&
      !net::is_loopback(credentials.server.host)) {
    user.field.fail("its token would cross the network unencrypted: the server must be https");
  }
}

Credentials from_kubeconfigs(const std::vector<std::string>& paths, const std::string& chosen) {
  std::vector<Kubeconfig> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) {
    files.push_back({path, text::parse_file(path, [](std::string_view yaml) {
                       return text::parse_yaml(yaml);
                     })});
  }
  const Entry context =
      find_entry(files, "context", chosen.empty() ? current_context(files) : chosen);
  const auto [cluster_name, user_name] = read_in(context.path, [&] {
    return std::pair(context.field["cluster"].string(), context.field["user"].string_or(""));
  });

  Credentials credentials;
  const Entry cluster = find_entry(files, "cluster", cluster_name);
  read_in(cluster.path, [&] { read_cluster(cluster, credentials); });
  if (!user_name.empty()) {
    const Entry user = find_entry(files, "user", user_name);
    read_in(user.path, [&] { read_user(user, credentials); });
  }
  return credentials;
}

std::optional<CredentialSource> service_account() {
  CredentialSource source;
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  if (host.empty() || !exists(source.service_account_folder + "/token")) return std::nullopt;
  source.in_cluster_server = in_cluster_url(host, environment("KUBERNETES_SERVICE_PORT"));
  return source;
}

std::string usual_paths() {
  const std::string paths = environment("KUBECONFIG");
  return paths.empty() ? environment("HOME") + "/.kube/config" : paths;
}

std::optional<CredentialSource> usual_kubeconfigs() {
  const std::string paths = usual_paths();
  CredentialSource source;
  for (const std::string_view path : text::split(paths, ':')) {
    if (exists(std::string(path))) source.kubeconfigs.emplace_back(path);
  }
  return source.kubeconfigs.empty() ? std::nullopt : std::optional(source);
}

}  // namespace

CredentialSource find_credentials(const std::string& configured_kubeconfig) {
  if (!configured_kubeconfig.empty()) return {{configured_kubeconfig}};
  if (const auto source = service_account()) return *source;
  if (const auto source = usual_kubeconfigs()) return *source;
  throw InputError(fmt::format(
      "no cluster to read: {}, and there is no kubeconfig at {}. Set cluster.kubeconfig or "
      "cluster.snapshot",
      environment("KUBERNETES_SERVICE_HOST").empty() ? "this is not a pod"
                                                     : "this pod has no service account token",
      usual_paths()));
}

CredentialSource find_credentials_as_kubectl(const std::string& given_kubeconfig) {
  if (!given_kubeconfig.empty()) return {{given_kubeconfig}};
  if (const auto source = usual_kubeconfigs()) return *source;
  if (const auto source = service_account()) return *source;
  throw InputError(fmt::format("there is no kubeconfig at {}: set KUBECONFIG, or give --kubeconfig",
                               usual_paths()));
}

std::string in_cluster_url(const std::string& host, const std::string& port) {
  const bool ipv6 = host.find(':') != std::string::npos;
  return fmt::format("https://{}:{}", ipv6 ? "[" + host + "]" : host, port.empty() ? "443" : port);
}

Credentials load_credentials(const CredentialSource& source) {
  if (!source.kubeconfigs.empty()) return from_kubeconfigs(source.kubeconfigs, source.context);
  Credentials credentials;
  credentials.server = net::parse_url(source.in_cluster_server);
  credentials.tls.ca_pem = text::read_file(source.service_account_folder + "/ca.crt");
  credentials.token = text::parse_file(source.service_account_folder + "/token", checked_token);
  return credentials;
}

}  // namespace bidgate::kube
