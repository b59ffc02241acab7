#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "socket.h"

namespace bidgate::net {

// The few connections that a Client keeps open between calls.
class IdleConnections {
 public:
  void keep(std::string origin, std::unique_ptr<Socket> socket);
  // The one that was used last, or null.
  std::unique_ptr<Socket> take(const std::string& origin);

 private:
  struct Idle {
    std::string origin;
    std::unique_ptr<Socket> socket;
    std::chrono::steady_clock::time_point since;
  };

  std::vector<Idle> idle_;  // The newest is first.
};

}  // namespace bidgate::net
