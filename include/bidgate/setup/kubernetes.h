#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "bidgate/kube/api_client.h"
#include "bidgate/kube/paths.h"
#include "bidgate/text/field.h"

namespace bidgate::setup {

// The API server did not answer, or does not know the caller, so no other call will work either.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The API server, for a command: each call waits for its answer. A target is a path with any query.
// Calls throw Unreachable, or InputError if only that call was refused.
class Kubernetes {
 public:
  Kubernetes(kube::CredentialSource source, Duration timeout);

  // Null if there is no such object.
  text::Value get(const std::string& target, std::string accept = "application/json");
  // Page by page, so that a large cluster is never in memory.
  void list(const std::string& target, const std::function<void(const text::Field&)>& take);
  text::Value post(const std::string& target, std::string json);
  // `kind` is "merge-patch+json" or "apply-patch+yaml".
  void patch(const std::string& target, std::string_view kind, std::string json);

  // Whatever comes back within the request's own timeout. It never throws.
  net::Fetched fetch(net::ClientRequest request);

 private:
  text::Value call(net::ClientRequest request);

  net::Loop loop_;
  kube::ApiClient client_;
  Duration timeout_;
};

using kube::path_of;

}  // namespace bidgate::setup
