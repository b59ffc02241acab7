#pragma once

#include <string>
#include <vector>

#include "bidgate/net/client.h"
#include "bidgate/net/url.h"

namespace bidgate::kube {

struct Credentials {
  net::Url server;
  net::TlsOptions tls;
  std::string token;
};

// Where credentials are read from, at the start and again whenever they may have been rotated.
struct CredentialSource {
  std::vector<std::string> kubeconfigs;  // Merged as kubectl does. None inside a pod.
  std::string in_cluster_server;
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  std::string context;  // In place of the kubeconfig's current one.
};

// The configured kubeconfig, or if that is empty the pod's service account, then $KUBECONFIG, then
// ~/.kube/config. Throws InputError if there is none of them.
CredentialSource find_credentials(const std::string& configured_kubeconfig);

// In kubectl's order, which puts the pod's service account last. Throws likewise.
CredentialSource find_credentials_as_kubectl(const std::string& given_kubeconfig);

// From KUBERNETES_SERVICE_HOST, which may be IPv6, and KUBERNETES_SERVICE_PORT.
std::string in_cluster_url(const std::string& host, const std::string& port);

// Throws InputError. Its message never quotes a token or a key.
Credentials load_credentials(const CredentialSource& source);

}  // namespace bidgate::kube
