#include "connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

namespace bidgate::net {
namespace {

// A smaller body is copied behind the headers, to go out in one write.
constexpr std::size_t kLargeBodyBytes = std::size_t{32} << 10;

}  // namespace

struct Responder::State {
  State(std::weak_ptr<Connection> to, Mailbox through)
      : connection(std::move(to)), mailbox(std::move(through)) {}

  ~State() {
    if (!answered) send(problem(500, "the request was dropped"));
  }

  void send(Response response) {
    if (answered.exchange(true)) return;
    if (std::this_thread::get_id() == loop_thread) {
      if (const auto open = connection.lock()) open->answer(std::move(response));
      return;
    }
    mailbox.post([to = connection, response = std::move(response)]() mutable {
      if (const auto open = to.lock()) open->answer(std::move(response));
    });
  }

  std::weak_ptr<Connection> connection;
  Mailbox mailbox;
  std::thread::id loop_thread = std::this_thread::get_id();
  std::atomic<bool> answered = false;
};

bool Responder::client_has_left() const {
  const auto open = state_->connection.lock();
  return !open || open->client_has_left();
}

void Responder::operator()(Response response) const {
  state_->send(std::move(response));
}

Connection::Connection(const Host& host, std::unique_ptr<Socket> socket, std::string peer)
    : host_(host), socket_(std::move(socket)), peer_(std::move(peer)) {}

void Connection::start(const TlsContext& tls) {
  begin_request(Phase::Reading);
  if (!tls) return read();
  writing_ = true;
  socket_->handshake_as_server(server_session(tls),
                               [this, self = shared_from_this()](const IoResult& result) {
                                 writing_ = false;
                                 if (!result.ok() || phase_ == Phase::Closed) return close();
                                 read();
                               });
}

void Connection::enter(Phase phase) {
  phase_ = phase;
  since_ = std::chrono::steady_clock::now();
}

void Connection::begin_request(Phase phase) {
  const ServerLimits& limits = host_.options.limits;
  reader_.emplace(MessageReader::Kind::Request, limits.max_header_bytes, limits.max_body_bytes);
  chosen_headers_.reset();
  head_only_ = false;
  keep_alive_ = false;
  enter(phase);
}

void Connection::read() {
  socket_->read_some(buffer_, [this, self = shared_from_this()](const IoResult& result) {
    if (!result.ok() || phase_ == Phase::Closed) return close();
    if (phase_ == Phase::Lingering) return read();
    if (phase_ == Phase::Writing) return;  // It timed out, and is being told so.
    unread_.append(buffer_.data(), result.bytes);
    parse();
  });
}

void Connection::parse() {
  using Step = MessageReader::Step;
  if (phase_ == Phase::Idle) {
    // Some clients send a line end after a body.
    unread_.erase(0, unread_.find_first_not_of("\r\n"));
    if (unread_.empty()) return read();
    enter(Phase::Reading);
  }
  const ServerLimits& limits = host_.options.limits;
  switch (reader_->read(unread_)) {
    case Step::NeedMore:
      return read();
    case Step::Head:
      if (accept_head()) parse();
      return;
    case Step::Done:
      return handle();
    case Step::HeadTooLarge:
      return refuse(
          problem(431, fmt::format("the headers are too large: the limit is {} bytes, in {} fields",
                                   limits.max_header_bytes, kMaxHeaderFields)));
    case Step::BodyTooLarge:
      return refuse(problem(
          413, fmt::format("the body is too large: the limit is {} bytes", limits.max_body_bytes)));
    case Step::Malformed:
      return refuse(problem(400, "the request is not valid HTTP/1.1: " + reader_->error()));
  }
}

// Says whether to go straight on to the body.
bool Connection::accept_head() {
  choose_headers();
  Message& head = reader_->message();
  const std::size_t mark = head.target.find('?');
  head_only_ = head.method == "HEAD";
  keep_alive_ = head.keep_alive && !head.http_1_0;
  request_ = {.method = head_only_ ? "GET" : std::move(head.method),
              .path = head.target.substr(0, mark),
              .query = mark == std::string::npos ? "" : head.target.substr(mark + 1),
              .headers = std::move(head.headers),
              .peer = peer_};

  if (host_.options.screen) {
    std::optional<Response> refusal;
    const Response failure = answer_or_problem([&] {
      refusal = host_.options.screen(request_);
      return Response{};
    });
    if (refusal || failure.status != 200) {
      refuse(refusal.value_or(failure));
      return false;
    }
  }
  // These are open to anyone, who could otherwise fill the memory with bodies.
  if (!reader_->done() && (request_.method == "GET" || request_.method == "OPTIONS")) {
    refuse(problem(400, request_.method + " takes no body"));
    return false;
  }
  if (!reader_->done() && !head.http_1_0 &&
      equal_ignoring_case(request_.headers.get("Expect"), "100-continue")) {
    write("HTTP/1.1 100 Continue\r\n\r\n", &Connection::parse);
    return false;
  }
  return true;
}

void Connection::choose_headers() {
  if (chosen_headers_ || !host_.options.headers_for) return;
  chosen_headers_ = host_.options.headers_for(reader_->message().headers);
}

void Connection::handle() {
  phase_ = Phase::Handling;
  Request request = std::move(request_);
  request.body = std::move(reader_->message().body);
  const Responder respond(std::make_shared<Responder::State>(weak_from_this(), host_.mailbox));
  Response failure = answer_or_problem([&] {
    host_.handler(request, respond);
    return Response{};
  });
  if (failure.status != 200) respond(std::move(failure));
}

void Connection::refuse(Response response) {
  // With part of the request unread, there is no telling where the next one starts.
  if (!reader_->done()) keep_alive_ = false;
  choose_headers();
  answer(std::move(response));
}

void Connection::answer(Response response) {
  if (phase_ == Phase::Closed) return;
  enter(Phase::Writing);
  if (host_.draining) keep_alive_ = false;
  const bool has_body = response.status != 204 && response.status != 304;

  std::string bytes;
  bytes.reserve(std::min(response.body.size(), kLargeBodyBytes) + 256);
  bytes.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  bytes.append(reason_phrase(response.status)).append("\r\n");
  append_fields(bytes, response.headers);
  if (chosen_headers_) append_fields(bytes, *chosen_headers_);
  for (const auto& [name, value] : host_.options.headers) {
    if (!response.headers.find(name)) append_field(bytes, name, value);
  }
  if (has_body) append_field(bytes, "Content-Length", std::to_string(response.body.size()));
  if (!keep_alive_) append_field(bytes, "Connection", "close");
  bytes += "\r\n";
  if (!has_body || head_only_) response.body.clear();
  if (response.body.size() < kLargeBodyBytes) {
    return write(std::move(bytes.append(response.body)), &Connection::after_answer);
  }
  large_body_ = std::move(response.body);
  write(std::move(bytes), &Connection::write_large_body);
}

void Connection::write_large_body() {
  write(std::move(large_body_), &Connection::after_answer);
}

void Connection::write(std::string bytes, void (Connection::*then)()) {
  unsent_ = std::move(bytes);
  writing_ = true;
  socket_->write(unsent_, [this, self = shared_from_this(), then](const IoResult& result) {
    writing_ = false;
    std::string().swap(unsent_);
    if (!result.ok() || phase_ == Phase::Closed) return close();
    (this->*then)();
  });
}

void Connection::after_answer() {
  if (keep_alive_ && !host_.draining) {
    begin_request(Phase::Idle);
    return parse();
  }
  if (host_.draining || timed_out_ || (reader_->done() && unread_.empty())) return close();
  // Closing on unread bytes resets the connection, and the client would never see why.
  enter(Phase::Lingering);
  socket_->stop_sending();
  read();
}

std::optional<Duration> Connection::waited(SteadyTime now) const {
  if (phase_ == Phase::Handling) return std::nullopt;
  return std::chrono::duration_cast<Duration>(now - since_);
}

bool Connection::expire_if_late(SteadyTime now) {
  const ServerLimits& limits = host_.options.limits;
  const Duration limit = phase_ == Phase::Idle ? limits.idle_timeout : limits.request_timeout;
  if (waited(now).value_or(Duration::zero()) < limit) return false;
  if (phase_ == Phase::Reading && !writing_) {
    timed_out_ = true;
    refuse(problem(408, fmt::format("the request took over {:g} s to arrive",
                                    std::chrono::duration<double>(limit).count())));
  } else {
    close();
  }
  return true;
}

void Connection::close() {
  if (phase_ == Phase::Closed) return;
  phase_ = Phase::Closed;
  const auto self = shared_from_this();
  socket_->close();
  host_.on_closed(*this);
}

}  // namespace bidgate::net
