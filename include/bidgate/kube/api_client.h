#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "bidgate/kube/credentials.h"
#include "bidgate/net/client.h"

namespace bidgate::kube {

// Calls the API server. It reads its credentials again each minute, and after a refusal or a failed
// connection, so it follows a rotated token or CA. That touches the disk: give it a loop other than
// the state thread's. Its calls must not outlive it.
//
//   ApiClient api(loop, find_credentials(config.cluster.kubeconfig));
//   call_ = api.merge_patch("/api/v1/namespaces/a/pods/b", body, [](net::Fetched answer) {...});
class ApiClient {
 public:
  // Throws InputError if the credentials cannot be read or used.
  ApiClient(net::Loop& loop, CredentialSource source);
  ApiClient(const ApiClient&) = delete;
  ApiClient& operator=(const ApiClient&) = delete;

  // A target is a path, with any query.
  net::Call merge_patch(std::string_view target, std::string body,
                        std::function<void(net::Fetched)> done);
  // Any request. Only the target of its URL counts: the server and the credentials are filled in.
  net::Call fetch(net::ClientRequest call, std::function<void(net::Fetched)> done);
  // The timeout is for the headers, and then for each read.
  net::Call stream(std::string_view target, Duration timeout, net::StreamHandlers handlers);

  // "https://host:port"
  std::string origin() const { return credentials_.server.origin(); }
  // Why the credentials could not be read again, so that the old ones are in use. Mostly empty.
  const std::string& reload_error() const { return reload_error_; }

 private:
  net::ClientRequest request(std::string_view target);
  void reload();
  void note_status(int status);
  void note_failure(const std::optional<net::Failure>& failure);

  net::Loop& loop_;
  CredentialSource source_;
  Credentials credentials_;
  net::Client client_;
  std::chrono::steady_clock::time_point next_reload_;
  std::string reload_error_;
};

}  // namespace bidgate::kube
