#include "bidgate/kube/credentials.h"

#include "scratch_folder.h"
#include "support/catch.h"

namespace bidgate::kube {
namespace {

const std::string kServer = "server: 'https://127.0.0.1:6443'";

std::string kubeconfig(const std::string& cluster, const std::string& user) {
  return "current-context: b\n"
         "contexts: [{name: a, context: {cluster: other}}, "
         "{name: b, context: {cluster: c, user: u}}]\n"
         "clusters: [{name: other, cluster: {server: 'https://127.0.0.2'}}, {name: c, cluster: {" +
         cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n";
}

Credentials load(const ScratchFolder& folder, const std::string& text) {
  return load_credentials(find_credentials(folder.write("kubeconfig", text)));
}

TEST_CASE("a kubeconfig as kubeadm and k3s write it") {
  const Credentials credentials =
      load({}, kubeconfig(kServer + ", certificate-authority-data: Y2E=",
                          "client-certificate-data: Y2VydA==, client-key-data: a2V5"));
  CHECK(credentials.server.origin() == "https://127.0.0.1:6443");
  CHECK(credentials.tls == net::TlsOptions{"ca", "cert", "key"});
  CHECK(credentials.token.empty());
}

TEST_CASE("a kubeconfig's files are found from its own folder") {
  const ScratchFolder folder;
  for (const std::string name : {"ca", "cert", "key"}) folder.write(name, name);
  folder.write("token", "newer\r\n");
  const Credentials credentials =
      load(folder,
           kubeconfig("server: '127.0.0.1/k8s', certificate-authority: ca, tls-server-name: api,"
                      " insecure-skip-tls-verify: true",
                      "client-certificate: cert, client-key: key, token: old, tokenFile: token"));
  CHECK(credentials.server.str() == "https://127.0.0.1/k8s");
  CHECK(credentials.tls == net::TlsOptions{"ca", "cert", "key", "api", true});
  CHECK(credentials.token == "newer");
}

TEST_CASE("of several kubeconfigs, the first to name something wins") {
  const ScratchFolder folder;
  const Credentials credentials =
      load_credentials({{folder.write("first", "users: [{name: u, user: {token: first}}]"),
                         folder.write("second", kubeconfig(kServer, "token: second"))}});
  CHECK(credentials.server.port == 6443);
  CHECK(credentials.token == "first");
}

TEST_CASE("a bad kubeconfig is refused with the cause, and no secret") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {kubeconfig(kServer, "exec: {command: SECRET}"), "line 4: users[0].user.exec: is not supp"},
      {kubeconfig(kServer, "auth-provider: {name: oidc}"), "auth-provider: is not supported"},
      {kubeconfig(kServer, "username: a, password: SECRET"), "username: is not supported"},
      {kubeconfig(kServer + ", proxy-url: 'http://u:SECRET@127.0.0.1'", ""), "proxy-url"},
      {kubeconfig(kServer, "client-key-data: 'SECRET!'"), "client-key-data"},
      {kubeconfig(kServer, "client-key-data: a2V5"), "both"},
      {kubeconfig(kServer + ", certificate-authority-data: DATA+OMITTED", ""), "--raw"},
      {kubeconfig(kServer, "token: REDACTED"), "--raw"},
      {kubeconfig(kServer, R"(token: "SECRET\r\nHost: x")"), "not printable"},
      {kubeconfig(kServer, "client-key: SECRET"), "client-key: cannot read this file: No such"},
      {kubeconfig("server: 'http://api.invalid'", "token: SECRET"), "unencrypted"},
      {kubeconfig("", ""), "server: is missing"},
      {"current-context: gone", "no context named \"gone\""},
      {"", "current-context is not set"},
  };
  for (const auto& [text, cause] : rows) {
    CHECK_THROWS_WITH(load({}, text), ContainsSubstring(cause) && !ContainsSubstring("SECRET") &&
                                          ContainsSubstring("/kubeconfig: "));
  }
}

TEST_CASE("a pod's service account is read afresh each time") {
  const ScratchFolder folder;
  const CredentialSource source{{}, in_cluster_url("::1", "8443"), folder.path()};
  folder.write("ca.crt", "ca");
  folder.write("token", "one");
  const Credentials credentials = load_credentials(source);
  CHECK(credentials.server == net::Url{true, "::1", 8443});
  CHECK((credentials.tls.ca_pem == "ca" && credentials.token == "one"));
  folder.write("token", "two");
  CHECK(load_credentials(source).token == "two");
}

}  // namespace
}  // namespace bidgate::kube
