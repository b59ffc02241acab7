#include "connection.h"

#include <fmt/core.h>

#include <atomic>
#include <thread>
#include <utility>

namespace bidgate::net {
namespace {

// A smaller body is copied behind the headers, to go out in one write.
constexpr std::size_t kLargeBodyBytes = std::size_t{32} << 10;
// A large one goes out in slices, which shows whether its client is taking it.
constexpr std::size_t kSliceBytes = std::size_t{64} << 10;

}  // namespace

struct Responder::State {
  State(std::weak_ptr<Connection> to, const Connection::Host& host)
      : connection(std::move(to)),
        mailbox(host.mailbox),
        large_bodies(host.large_bodies),
        max_wait(host.options.limits.request_timeout) {}

  ~State() {
    if (!answered) send(problem(500, "the request was dropped"));
  }

  void send(Response response) {
    if (answered.exchange(true)) return;
    const bool on_loop = std::this_thread::get_id() == loop_thread;
    Answer answer{std::move(response)};
    if (std::string& body = answer.response.body; body.size() >= kLargeBodyBytes) {
      answer.large_body =
          large_bodies->add(std::exchange(body, {}), on_loop ? Duration{} : max_wait);
    }
    auto deliver = [to = connection, answer = std::move(answer)] {
      if (const auto open = to.lock()) open->answer(answer);
    };
    on_loop ? deliver() : mailbox.post(std::move(deliver));
  }

  std::weak_ptr<Connection> connection;
  Mailbox mailbox;
  std::shared_ptr<LargeBodies> large_bodies;
  Duration max_wait;  // By then, each earlier answer has been taken or given up.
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

Connection::Connection(Host& host, std::unique_ptr<Socket> socket, std::string peer)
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
  reader_.reset();  // First, so that the new one takes its memory.
  reader_ = request_reader(limits.max_header_bytes, limits.max_body_bytes);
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
  Message& head = reader_->message;
  const std::size_t mark = head.target.find('?');
  head_only_ = head.method == "HEAD";
  keep_alive_ = head.keep_alive && !head.http_1_0;
  request_ = {.method = head_only_ ? "GET" : std::move(head.method),
              .path = head.target.substr(0, mark),
              .query = mark == std::string::npos ? "" : head.target.substr(mark + 1),
              .headers = std::move(head.headers),
              .peer = peer_};

  if (host_.options.screen) {
    if (auto refusal = answer_or_problem([&] { return host_.options.screen(request_); })) {
      refuse(std::move(*refusal));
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
  chosen_headers_ = host_.options.headers_for(reader_->message.headers);
}

void Connection::handle() {
  phase_ = Phase::Handling;
  std::optional<std::string> question;
  if (host_.options.question_of && request_.method == "GET") {
    question = host_.options.question_of(request_);
    const auto under_way = host_.asked_again.find(*question);
    if (under_way != host_.asked_again.end())
      return under_way->second.push_back(shared_from_this());
  }

  Request request = std::move(request_);
  request.body = std::move(reader_->message.body);
  const Responder respond(std::make_shared<Responder::State>(weak_from_this(), host_));
  auto failure = answer_or_problem([&]() -> std::optional<Response> {
    host_.handler(request, respond);
    return std::nullopt;
  });
  if (failure) respond(std::move(*failure));
  if (question && phase_ == Phase::Handling) {
    host_.asked_again.emplace(*question, Group{});
    question_ = std::move(question);
  }
}

void Connection::refuse(Response response) {
  // With part of the request unread, there is no telling where the next one starts.
  if (!reader_->done()) keep_alive_ = false;
  choose_headers();
  send({std::move(response)});
}

void Connection::answer(const Answer& answer) {
  if (phase_ == Phase::Closed) return;
  send(answer);
  for (const auto& sharer : std::exchange(sharers_, {})) sharer->send(answer);
  if (!question_) return;

  // This answer may be older than the later requests, so they share another.
  Group later = std::move(host_.asked_again.extract(*question_).mapped());
  question_.reset();
  if (later.empty()) return;
  const auto next = std::move(later.back());
  later.pop_back();
  next->sharers_ = std::move(later);
  next->handle();
}

void Connection::send(const Answer& answer) {
  const Response& response = answer.response;
  const std::string& body = answer.large_body ? *answer.large_body : response.body;
  enter(Phase::Writing);
  if (host_.draining) keep_alive_ = false;
  const bool has_body = response.status != 204 && response.status != 304;

  std::string bytes;
  bytes.reserve(response.body.size() + 256);
  bytes.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  bytes.append(reason_phrase(response.status)).append("\r\n");
  append_fields(bytes, response.headers);
  if (chosen_headers_) append_fields(bytes, *chosen_headers_);
  for (const auto& [name, value] : host_.options.headers) {
    if (!response.headers.find(name)) append_field(bytes, name, value);
  }
  if (has_body) append_field(bytes, "Content-Length", std::to_string(body.size()));
  if (!keep_alive_) append_field(bytes, "Connection", "close");
  bytes += "\r\n";
  if (has_body && !head_only_) {
    bytes += response.body;
    large_body_ = answer.large_body;
  }
  unsent_ = std::move(bytes);
  if (!large_body_) return write_with_others();
  rest_of_body_ = *large_body_;
  last_taken_ = since_;
  socket_->limit_unsent(kSliceBytes);
  write(unsent_, &Connection::write_large_body);
}

// Waking a client costs as much as deciding an order. So the first answer of a turn of the loop
// goes at once, and any others go together at its end.
void Connection::write_with_others() {
  if (const auto gathered = host_.gathered.lock()) return gathered->push_back(shared_from_this());
  const auto gathered = std::make_shared<Group>();
  host_.gathered = gathered;
  host_.mailbox.post([gathered] {
    for (const auto& each : *gathered) each->write(each->unsent_, &Connection::after_answer);
  });
  write(unsent_, &Connection::after_answer);
}

void Connection::write_large_body() {
  if (rest_of_body_.empty()) return after_answer();
  last_taken_ = std::chrono::steady_clock::now();
  const std::string_view slice = rest_of_body_.substr(0, kSliceBytes);
  rest_of_body_.remove_prefix(slice.size());
  write(slice, &Connection::write_large_body);
}

// The bytes must last until `then`.
void Connection::write(std::string_view bytes, void (Connection::*then)()) {
  writing_ = true;
  socket_->write(bytes, [this, self = shared_from_this(), then](const IoResult& result) {
    writing_ = false;
    if (!result.ok() || phase_ == Phase::Closed) return close();
    (this->*then)();
  });
}

void Connection::after_answer() {
  std::string().swap(unsent_);
  large_body_.reset();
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
  const bool in_the_way = large_body_ && now - last_taken_ >= limits.stall_timeout &&
                          host_.large_bodies->short_of_room();
  if (!in_the_way && waited(now).value_or(Duration::zero()) < limit) return false;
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
