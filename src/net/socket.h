#pragma once

// Asio's sockets behind plain classes, so that its templates are compiled once.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "bidgate/net/loop.h"
#include "tls.h"

namespace bidgate::net {

struct IoResult {
  std::size_t bytes = 0;
  std::string error;   // Empty if all went well.
  bool ended = false;  // The error is only that the peer has closed its side.

  bool ok() const { return error.empty(); }
};

using IoDone = std::function<void(const IoResult&)>;

// A TCP connection, with TLS after a handshake. `done` is called even after close(), and must keep
// the socket and the buffer alive until then.
class Socket {
 public:
  explicit Socket(Loop& loop);
  ~Socket();

  void connect(const std::string& address, std::uint16_t port, IoDone done);
  void handshake_as_client(TlsSession session, IoDone done);
  void handshake_as_server(TlsSession session, IoDone done);
  void read_some(std::span<char> buffer, IoDone done);
  void write(std::string_view bytes, IoDone done);
  // Otherwise the kernel keeps megabytes for a peer that reads nothing.
  void limit_unsent(int bytes);
  // For the answer to what was just written. Otherwise, on a connection that has been used before,
  // a peer that writes its head and its body apart waits 40 ms between them.
  void acknowledge_at_once();
  // Even if some of what it sent is still unread.
  bool peer_has_closed() const;
  void stop_sending();
  void close();

 private:
  friend class Listener;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

class Listener {
 public:
  struct Accepted {
    std::unique_ptr<Socket> socket;  // Null if nobody is waiting, or descriptors have run out.
    std::string peer;
    Duration silent_for{};  // In the kernel's queue.
    bool out_of_descriptors = false;
  };

  // Throws InputError if the address cannot be listened on.
  Listener(Loop& loop, const std::string& host, std::uint16_t port);
  ~Listener() { close(); }

  std::uint16_t port() const { return port_; }
  // Calls `ready` when a client is waiting, unless the listener has been closed by then.
  void wait(Task ready);
  // Does not wait.
  Accepted accept();
  void close();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
  std::uint16_t port_ = 0;
};

}  // namespace bidgate::net
