#include "bidgate/kube/api_client.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/model/input_error.h"
#include "bidgate/text/file.h"

namespace bidgate::kube {
namespace {

using std::chrono::steady_clock;

constexpr auto kReloadPeriod = std::chrono::minutes(1);

net::Client client_for(net::Loop& loop, const CredentialSource& source,
                       const net::TlsOptions& tls) {
  return text::read_in(
      source.kubeconfigs.empty() ? source.service_account_folder : source.kubeconfigs.front(),
      [&] { return net::Client(loop, tls); });
}

}  // namespace

ApiClient::ApiClient(net::Loop& loop, CredentialSource source)
    : loop_(loop),
      source_(std::move(source)),
      credentials_(load_credentials(source_)),
      client_(client_for(loop, source_, credentials_.tls)),
      next_reload_(steady_clock::now() + kReloadPeriod) {}

net::Call ApiClient::merge_patch(std::string_view target, std::string body,
                                 std::function<void(net::Fetched)> done) {
  return fetch({.method = "PATCH",
                .url = {.target = std::string(target)},
                .headers = {{"Content-Type", "application/merge-patch+json"}},
                .body = std::move(body)},
               std::move(done));
}

net::Call ApiClient::fetch(net::ClientRequest call, std::function<void(net::Fetched)> done) {
  const net::ClientRequest usual = request(call.url.target);
  call.url = usual.url;
  for (const auto& [name, value] : usual.headers) {
    if (!call.headers.find(name)) call.headers.add(name, value);
  }
  return client_.fetch(std::move(call), [this, done = std::move(done)](net::Fetched answer) {
    note_failure(answer.failure);
    note_status(answer.response.status);
    done(std::move(answer));
  });
}

net::Call ApiClient::stream(std::string_view target, Duration timeout,
                            net::StreamHandlers handlers) {
  net::ClientRequest get = request(target);
  get.timeout = timeout;
  handlers.on_head = [this, next = std::move(handlers.on_head)](const net::Response& head) {
    note_status(head.status);
    next(head);
  };
  handlers.on_end = [this, next = std::move(handlers.on_end)](const auto& failure) {
    note_failure(failure);
    next(failure);
  };
  return client_.stream(std::move(get), std::move(handlers));
}

net::ClientRequest ApiClient::request(std::string_view target) {
  if (steady_clock::now() >= next_reload_) reload();
  net::ClientRequest result;
  result.url = credentials_.server.under(target);
  result.headers.add("Accept", "application/json");
  if (!credentials_.token.empty()) {
    result.headers.add("Authorization", "Bearer " + credentials_.token);
  }
  return result;
}

void ApiClient::reload() {
  next_reload_ = steady_clock::now() + kReloadPeriod;
  try {
    Credentials fresh = load_credentials(source_);
    // As after `kubectl config use-context`. Going on there would mix two clusters in one view.
    if (fresh.server != credentials_.server) {
      throw InputError(fmt::format("the kubeconfig now names another server, {}: restart to use it",
                                   fresh.server.origin()));
    }
    if (fresh.tls != credentials_.tls) client_ = client_for(loop_, source_, fresh.tls);
    credentials_ = std::move(fresh);
    reload_error_.clear();
  } catch (const InputError& error) {
    reload_error_ = error.what();  // Perhaps a file is half written, and the old ones still work.
  }
}

void ApiClient::note_status(int status) {
  // A client certificate that is no longer trusted can make its user anonymous, which is a 403.
  if (status == 401 || status == 403) next_reload_ = {};
}

void ApiClient::note_failure(const std::optional<net::Failure>& failure) {
  // Under TLS 1.3, a refused client certificate shows only after the handshake, as a broken answer.
  if (failure && failure->kind != net::Failure::Kind::Timeout) next_reload_ = {};
}

}  // namespace bidgate::kube
