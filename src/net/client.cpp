#include "bidgate/net/client.h"

#include <fmt/core.h>

#include <utility>

#include "bidgate/model/input_error.h"
#include "exchange.h"

namespace bidgate::net {

struct Client::Impl {
  std::shared_ptr<Exchange> start(ClientRequest request, StreamHandlers handlers) {
    if (request.url.tls && !context) context = client_context(options);
    Exchange::Tls tls{request.url.tls ? context : nullptr, options.server_name};
    // Only a GET can be sent twice.
    auto kept = request.keep_alive && request.method == "GET" ? idle : nullptr;
    auto exchange = std::make_shared<Exchange>(loop, std::move(request), std::move(tls),
                                               std::move(kept), std::move(handlers));
    exchange->start();
    return exchange;
  }

  Loop& loop;
  TlsOptions options;
  TlsContext context;
  std::shared_ptr<IdleConnections> idle = std::make_shared<IdleConnections>();
};

// A stream is its Exchange alone. A fetch gathers the body, and has an Exchange for each redirect.
struct Call::State : std::enable_shared_from_this<State> {
  explicit State(std::shared_ptr<Client::Impl> owner)
      : client(std::move(owner)), deadline(client->loop) {}

  void fetch() {
    response = {};
    exchange = client->start(
        request, {.on_head = [this](const Response& head) { on_head(head); },
                  .on_data = [this](std::string_view bytes) { on_data(bytes); },
                  .on_end = [this](const std::optional<Failure>& failure) { finish(failure); }});
  }

  void on_head(const Response& head) {
    response = head;
    const auto location = head.headers.find("Location");
    if (head.status / 100 != 3 || !location || request.max_redirects == 0) return;
    try {
      redirect(head.status, resolve_url(request.url, *location));
    } catch (const InputError& error) {
      finish(Failure{Failure::Kind::Broken, fmt::format("a bad redirect: {}", error.what())});
    }
  }

  void redirect(int status, const Url& to) {
    if (request.url.tls && !to.tls) throw InputError("it leads from https to http");
    if (to.origin() != request.url.origin()) {
      Headers kept;
      for (const auto& [name, value] : request.headers) {
        if (!equal_ignoring_case(name, "Authorization")) kept.add(name, value);
      }
      request.headers = std::move(kept);
    }
    if (status == 303) {
      request.method = "GET";
      request.body.clear();
    }
    request.url = to;
    --request.max_redirects;
    exchange->cancel();
    fetch();
  }

  void on_data(std::string_view bytes) {
    if (response.body.size() + bytes.size() > request.max_body_bytes) {
      return finish(Failure{Failure::Kind::TooLarge,
                            fmt::format("the answer is over {} bytes", request.max_body_bytes)});
    }
    response.body += bytes;
  }

  void finish(const std::optional<Failure>& failure) {
    const auto self = shared_from_this();
    const auto callback = std::exchange(done, {});
    cancel();
    callback({failure, failure ? Response{} : std::move(response)});
  }

  void cancel() {
    deadline.cancel();
    exchange->cancel();
    done = {};
  }

  std::shared_ptr<Client::Impl> client;
  std::shared_ptr<Exchange> exchange;
  Timer deadline;
  ClientRequest request;
  Response response;
  std::function<void(Fetched)> done;
};

std::string Fetched::error() const {
  if (failure) return failure->message;
  return fmt::format("HTTP {} {}", response.status, reason_phrase(response.status));
}

Call& Call::operator=(Call&& other) noexcept {
  if (this != &other) {
    cancel();
    state_ = std::move(other.state_);
  }
  return *this;
}

void Call::cancel() noexcept {
  if (const auto state = std::exchange(state_, nullptr)) state->cancel();
}

bool Call::active() const {
  return state_ && state_->exchange->active();
}

void Call::pause() {
  if (state_) state_->exchange->pause();
}

void Call::resume() {
  if (state_) state_->exchange->resume();
}

Client::Client(Loop& loop, const TlsOptions& tls)
    : impl_(std::make_shared<Impl>(Impl{loop, tls, nullptr})) {
  // The system's authorities are slow to read, so a client that may never need them waits.
  if (!tls.ca_pem.empty() || !tls.cert_pem.empty() || !tls.key_pem.empty()) {
    impl_->context = client_context(tls);
  }
}

Call Client::fetch(ClientRequest request, std::function<void(Fetched)> done) {
  auto state = std::make_shared<Call::State>(impl_);
  state->request = std::move(request);
  state->done = std::move(done);
  state->deadline.after(state->request.timeout,
                        [call = state.get()] { call->finish(call->exchange->timeout()); });
  state->fetch();
  return Call(std::move(state));
}

Call Client::stream(ClientRequest request, StreamHandlers handlers) {
  auto state = std::make_shared<Call::State>(impl_);
  state->exchange = impl_->start(std::move(request), std::move(handlers));
  return Call(std::move(state));
}

}  // namespace bidgate::net
