#include "exchange.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/model/input_error.h"

namespace bidgate::net {
namespace {

constexpr std::size_t kMaxHeaderBytes = std::size_t{64} << 10;
constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr Duration kMaxWaitPerAddress = std::chrono::seconds(2);

std::string serialize(const ClientRequest& request, bool keep_alive) {
  std::string bytes = request.method + ' ' + request.url.target + " HTTP/1.1\r\n";
  append_field(bytes, "Host", request.url.authority());
  if (!request.headers.find("User-Agent")) append_field(bytes, "User-Agent", "bidgate");
  append_fields(bytes, request.headers);
  if (!request.body.empty() || request.method != "GET") {
    append_field(bytes, "Content-Length", std::to_string(request.body.size()));
  }
  append_field(bytes, "Connection", keep_alive ? "keep-alive" : "close");
  return bytes + "\r\n" + request.body;
}

}  // namespace

Failure Exchange::timeout() const {
  return {Failure::Kind::Timeout,
          fmt::format("timed out after {:g} s, waiting for {}",
                      std::chrono::duration<double>(request_.timeout).count(), waiting_for_)};
}

Exchange::Exchange(Loop& loop, ClientRequest request, Tls tls,
                   std::shared_ptr<IdleConnections> idle, StreamHandlers handlers)
    : loop_(loop),
      request_(std::move(request)),
      tls_(std::move(tls)),
      idle_(std::move(idle)),
      handlers_(std::make_shared<StreamHandlers>(std::move(handlers))),
      deadline_(loop),
      next_address_(loop) {}

void Exchange::start() {
  start_deadline();
  if (idle_) socket_ = idle_->take(request_.url.origin());
  may_be_stale_ = socket_ != nullptr;
  if (may_be_stale_) return send();
  look_up();
}

void Exchange::look_up() {
  waiting_for_ = "the name lookup";
  socket_ = std::make_unique<Socket>(loop_);
  // A lookup may outlast the loop, so it must not own anything that belongs to the loop.
  resolve(request_.url.host, loop_.mailbox(), [weak = weak_from_this()](const Resolved& resolved) {
    if (const auto self = weak.lock(); self && self->active()) self->on_resolved(resolved);
  });
}

IoDone Exchange::then(Next next) {
  return [this, self = shared_from_this(), next](const IoResult& result) {
    if (active()) (this->*next)(result);
  };
}

void Exchange::start_deadline() {
  deadline_.after(request_.timeout, [this] { finish(timeout()); });
}

void Exchange::on_resolved(const Resolved& resolved) {
  if (resolved.addresses.empty()) {
    return fail(Failure::Kind::Unreachable, "cannot find the host: " + resolved.error);
  }
  addresses_.assign(resolved.addresses.rbegin(), resolved.addresses.rend());
  waiting_for_ = "a connection";
  connect();
}

void Exchange::connect() {
  socket_->close();
  socket_->connect(addresses_.back(), request_.url.port, then(&Exchange::on_connected));
  addresses_.pop_back();
  // An address that drops packets, as IPv6 often does, must leave time for the next.
  if (!addresses_.empty()) {
    next_address_.after(std::min(request_.timeout / 3, kMaxWaitPerAddress),
                        [this] { socket_->close(); });
  }
}

void Exchange::on_connected(const IoResult& result) {
  const bool given_up = !addresses_.empty() && !next_address_.pending();
  next_address_.cancel();
  if (!result.ok() || given_up) {
    if (!addresses_.empty()) return connect();
    return fail(Failure::Kind::Unreachable, "cannot connect: " + result.error);
  }
  if (!tls_.context) return on_secured(result);
  waiting_for_ = "the TLS handshake";
  try {
    const std::string& name = tls_.server_name.empty() ? request_.url.host : tls_.server_name;
    socket_->handshake_as_client(client_session(tls_.context, name), then(&Exchange::on_secured));
  } catch (const InputError& error) {
    fail(Failure::Kind::Tls, error.what());
  }
}

void Exchange::on_secured(const IoResult& result) {
  if (!result.ok()) return fail(Failure::Kind::Tls, "TLS failed: " + result.error);
  send();
}

void Exchange::send() {
  waiting_for_ = "an answer";
  unsent_ = serialize(request_, idle_ != nullptr);
  socket_->write(unsent_, then(&Exchange::on_sent));
}

// A server that refuses a request may close before taking all of it, so read in any case.
void Exchange::on_sent(const IoResult& /*result*/) {
  if (may_be_stale_) socket_->acknowledge_at_once();
  buffer_.resize(kReadBytes);
  reader_ = response_reader(kMaxHeaderBytes);
  read();
}

void Exchange::read() {
  parked_ = paused_;
  if (parked_) return deadline_.cancel();
  if (in_body_ || !deadline_.pending()) start_deadline();
  socket_->read_some(buffer_, then(&Exchange::on_read));
}

void Exchange::on_read(const IoResult& result) {
  if (std::exchange(may_be_stale_, false) && !result.ok()) return look_up();
  if (result.ok()) {
    unread_.append(buffer_.data(), result.bytes);
    return parse();
  }
  if (!result.ended) return fail(Failure::Kind::Broken, "the connection broke: " + result.error);
  if (reader_->read_end()) return finish(std::nullopt);
  fail(Failure::Kind::Broken,
       in_body_ ? "the answer was cut short" : "the connection closed with no answer");
}

void Exchange::parse() {
  using Step = MessageReader::Step;
  // A handler may cancel, and must not be destroyed while it runs.
  const std::shared_ptr<StreamHandlers> handlers = handlers_;
  Step step = reader_->read(unread_);
  while (step == Step::Head && reader_->message.status / 100 == 1) {
    reader_ = response_reader(kMaxHeaderBytes);
    step = reader_->read(unread_);
  }

  Message& answer = reader_->message;
  if (step == Step::Head) {
    in_body_ = true;
    waiting_for_ = "more of the answer";
    if (handlers->on_head) handlers->on_head({answer.status, std::move(answer.headers), {}});
    if (!active()) return;
    step = reader_->read(unread_);
  }
  if (!answer.body.empty() && handlers->on_data) handlers->on_data(answer.body);
  answer.body.clear();
  if (!active()) return;

  if (step == Step::NeedMore) return read();
  if (step == Step::Done) {
    // Bytes beyond the answer would be taken for the next one.
    if (idle_ && answer.keep_alive && unread_.empty()) {
      idle_->keep(request_.url.origin(), std::move(socket_));
    }
    return finish(std::nullopt);
  }
  if (step == Step::Malformed) {
    return fail(Failure::Kind::Broken, "the answer is not HTTP: " + reader_->error());
  }
  fail(Failure::Kind::TooLarge, "the answer's headers are too large");
}

void Exchange::resume() {
  paused_ = false;
  if (parked_ && active()) read();
}

void Exchange::fail(Failure::Kind kind, std::string message) {
  finish(Failure{kind, std::move(message)});
}

void Exchange::finish(const std::optional<Failure>& failure) {
  const auto self = shared_from_this();
  const std::shared_ptr<StreamHandlers> handlers = handlers_;
  cancel();
  if (handlers->on_end) handlers->on_end(failure);
}

void Exchange::cancel() {
  deadline_.cancel();
  next_address_.cancel();
  if (socket_) socket_->close();
  handlers_.reset();
}

}  // namespace bidgate::net
