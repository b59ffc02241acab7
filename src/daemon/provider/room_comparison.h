#pragma once

#include <map>
#include <string>
#include <vector>

#include "bidgate/daemon/context.h"
#include "provider_refresher.h"
#include "status_source.h"

namespace bidgate::daemon {

// Notices room that the provider has lost sight of, and that no open bid explains. Orders for it
// never reach the hook.
class RoomComparison {
 public:
  RoomComparison(Context& context, const StatusSource& status, ProviderRefresher& refresher);

 private:
  struct Shortfall {
    Resource resource = Resource::Cpu;
    std::int64_t theirs = 0;
    std::int64_t ours = 0;
    bool reserved = false;  // Reservations that are no bids of ours have it, and not a leak.
  };

  bool comparable() const { return status_.usable() && status_.report() != nullptr; }
  void compare_later();
  void compare();
  std::vector<Shortfall> shortfalls();
  void compare_nodes();
  std::string remedy() const;
  Finding health() const;

  Context& context_;
  const StatusSource& status_;
  ProviderRefresher& refresher_;
  std::vector<Shortfall> shortfalls_;
  std::int64_t polls_short_ = 0;
  std::map<std::string, std::int64_t> polls_short_by_node_;
  net::Timer timer_;
};

}  // namespace bidgate::daemon
