#include "idle_connections.h"

#include <algorithm>

namespace bidgate::net {
namespace {

constexpr std::size_t kMaxIdleConnections = 8;
// A NAT or a load balancer may forget a silent connection, and tell neither end.
constexpr auto kMaxIdleTime = std::chrono::seconds(30);

}  // namespace

void IdleConnections::keep(std::string origin, std::unique_ptr<Socket> socket) {
  if (idle_.size() == kMaxIdleConnections) idle_.pop_back();
  idle_.insert(idle_.begin(),
               {std::move(origin), std::move(socket), std::chrono::steady_clock::now()});
}

std::unique_ptr<Socket> IdleConnections::take(const std::string& origin) {
  const auto oldest = std::chrono::steady_clock::now() - kMaxIdleTime;
  std::erase_if(idle_, [&](const Idle& idle) {
    return idle.since < oldest || idle.socket->peer_has_closed();
  });
  const auto found = std::ranges::find(idle_, origin, &Idle::origin);
  if (found == idle_.end()) return nullptr;
  std::unique_ptr<Socket> socket = std::move(found->socket);
  idle_.erase(found);
  return socket;
}

}  // namespace bidgate::net
