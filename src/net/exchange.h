#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/net/client.h"
#include "idle_connections.h"
#include "message.h"
#include "resolver.h"
#include "socket.h"

namespace bidgate::net {

// One request and its answer: look up, connect and shake hands unless a connection was kept, then
// send and read. The request's timeout covers all that comes before the answer's body, and then
// each read.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  struct Tls {
    TlsContext context;  // Null for plain HTTP.
    std::string server_name;
  };

  // Without `idle`, the connection is a new one, and is closed afterwards.
  Exchange(Loop& loop, ClientRequest request, Tls tls, std::shared_ptr<IdleConnections> idle,
           StreamHandlers handlers);

  void start();
  // No handler is called after this.
  void cancel();
  void pause() { paused_ = true; }
  void resume();
  bool active() const { return handlers_ != nullptr; }
  // The failure that it would be to time out now.
  Failure timeout() const;

 private:
  using Next = void (Exchange::*)(const IoResult&);

  IoDone then(Next next);
  void start_deadline();
  void look_up();
  void on_resolved(const Resolved& resolved);
  void connect();
  void on_connected(const IoResult& result);
  void on_secured(const IoResult& result);
  void send();
  void on_sent(const IoResult& result);
  void read();
  void on_read(const IoResult& result);
  void parse();
  void fail(Failure::Kind kind, std::string message);
  void finish(const std::optional<Failure>& failure);

  Loop& loop_;
  ClientRequest request_;
  Tls tls_;
  std::shared_ptr<IdleConnections> idle_;
  std::shared_ptr<StreamHandlers> handlers_;
  Timer deadline_;
  Timer next_address_;
  std::vector<std::string> addresses_;  // Those not tried yet.
  std::unique_ptr<Socket> socket_;
  std::unique_ptr<MessageReader> reader_;
  std::string unsent_;
  std::string unread_;
  std::vector<char> buffer_;
  const char* waiting_for_ = "";
  bool may_be_stale_ = false;  // The connection was kept, and nothing has come on it since.
  bool in_body_ = false;
  bool paused_ = false;
  bool parked_ = false;  // Paused, with no read under way.
};

}  // namespace bidgate::net
