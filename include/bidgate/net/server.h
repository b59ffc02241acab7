#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "bidgate/net/http.h"
#include "bidgate/net/loop.h"

namespace bidgate::net {

// Answers one request, now or later, from any thread. Copies share the request, and the first
// answer counts. If the last copy goes without one, the client gets a 500.
class Responder {
 public:
  struct State;
  explicit Responder(std::shared_ptr<State> state) : state_(std::move(state)) {}

  // Off the server's loop, a large answer waits here while too many others are untaken.
  void operator()(Response response) const;
  // Whether it has closed its side of the connection. Only on the server's loop.
  bool client_has_left() const;

 private:
  std::shared_ptr<State> state_;
};

// Runs on the server's loop, and may move from the request. An InputError from it becomes a 400,
// and any other exception a 500.
using Handler = std::function<void(Request& request, const Responder& respond)>;

struct ServerLimits {
  std::size_t max_header_bytes = std::size_t{16} << 10;
  std::size_t max_body_bytes = std::size_t{1} << 20;
  // At the limit, a new connection replaces the oldest of the address that has the most.
  // A server never takes more than a quarter of the process's descriptors.
  std::size_t max_connections = 1024;
  // For a whole request to arrive, and again for its answer to be taken.
  Duration request_timeout = std::chrono::seconds(10);
  // Between the requests of one connection.
  Duration idle_timeout = std::chrono::seconds(30);
  // For all the large answers that clients have yet to take. While another needs the room, a client
  // that takes none of its own for `stall_timeout` is closed.
  std::size_t max_untaken_bytes = std::size_t{16} << 20;
  Duration stall_timeout = std::chrono::seconds(2);
};

struct Certificate {
  std::string chain_pem;
  std::string key_pem;

  bool operator==(const Certificate&) const = default;
};

struct ServerOptions {
  std::string host = "127.0.0.1";  // An IP address, or "localhost".
  std::uint16_t port = 0;          // 0 takes any free one.
  ServerLimits limits;
  std::optional<Certificate> certificate;  // With one, the server speaks only TLS.
  // Sees each request before its body is read. An answer from it refuses the request.
  std::function<std::optional<Response>(const Request&)> screen;
  // If set, GETs that ask the same question while it is being answered share the next answer.
  std::function<std::string(const Request&)> question_of;
  // Added to every answer, the server's own refusals too.
  Headers headers;
  // Likewise, but chosen by as many of the request's headers as arrived.
  std::function<Headers(const Headers& of_request)> headers_for;
};

struct ServerCounts {
  std::uint64_t open = 0;
  std::uint64_t evicted = 0;
  std::uint64_t timed_out = 0;
};

// HTTP/1.1, with keep-alive.
class Server {
 public:
  // Listens at once. Throws InputError if it cannot, or if the certificate is unusable.
  Server(Loop& loop, ServerOptions options, Handler handler);
  ~Server();

  std::uint16_t port() const;
  // From any thread.
  ServerCounts counts() const;

  // For new connections, from any thread. Throws InputError, and keeps the old one, if the
  // certificate is unusable or the key is not its own.
  void set_certificate(const Certificate& certificate);

  // Stops listening, and calls `done` once the requests under way have been answered.
  void drain(Task done);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bidgate::net
