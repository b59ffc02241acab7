#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/net/server.h"
#include "large_bodies.h"
#include "message.h"
#include "socket.h"

namespace bidgate::net {

using SteadyTime = std::chrono::steady_clock::time_point;

// A response, with its body taken out if that is large.
struct Answer {
  Response response;
  LargeBodies::Body large_body;
};

// One client of a Server. Its pending read or write keeps it alive, and so does the server.
//
//   Idle ─► Reading ─► Handling ─► Writing ─► Idle, or Closed
//              └────── refused ──► Writing ─► Lingering ─► Closed
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Group = std::vector<std::shared_ptr<Connection>>;

  // What the connections of one server share. None uses it after close().
  struct Host {
    ServerOptions options;
    Handler handler;
    Mailbox mailbox;
    std::function<void(Connection&)> on_closed;
    std::shared_ptr<LargeBodies> large_bodies;
    // For each question that is being answered, those who have asked it since.
    std::map<std::string, Group> asked_again;
    std::weak_ptr<Group> gathered;  // Their answers go out at the end of this turn of the loop.
    bool draining = false;
  };

  Connection(Host& host, std::unique_ptr<Socket> socket, std::string peer);

  // Without a context, it speaks plain HTTP.
  void start(const TlsContext& tls);
  void answer(const Answer& answer);
  bool client_has_left() const { return phase_ == Phase::Closed || socket_->peer_has_closed(); }
  // Says whether the client had run out of time.
  bool expire_if_late(SteadyTime now);
  void close();

  const std::string& peer() const { return peer_; }
  bool between_requests() const { return phase_ == Phase::Idle || phase_ == Phase::Lingering; }
  // For how long it has been the client's turn. Nothing while it is the server's.
  std::optional<Duration> waited(SteadyTime now) const;

 private:
  enum class Phase : std::uint8_t { Idle, Reading, Handling, Writing, Lingering, Closed };

  void enter(Phase phase);
  void begin_request(Phase phase);
  void read();
  void parse();
  bool accept_head();
  void choose_headers();
  void handle();
  void refuse(Response response);
  void send(const Answer& answer);
  void write(std::string_view bytes, void (Connection::*then)());
  void write_with_others();
  void write_large_body();
  void after_answer();

  Host& host_;
  std::unique_ptr<Socket> socket_;
  std::string peer_;
  Phase phase_ = Phase::Reading;
  SteadyTime since_;
  std::unique_ptr<MessageReader> reader_;
  Request request_;
  std::optional<Headers> chosen_headers_;
  bool head_only_ = false;
  bool keep_alive_ = false;
  bool writing_ = false;
  bool timed_out_ = false;
  std::string unread_;
  std::string unsent_;
  LargeBodies::Body large_body_;  // Goes out after unsent_.
  std::string_view rest_of_body_;
  SteadyTime last_taken_;
  std::optional<std::string> question_;  // If it is in the host's table for this connection.
  Group sharers_;                        // They get this connection's answer too.
  std::array<char, 8192> buffer_;
};

}  // namespace bidgate::net
