#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/daemon/context.h"
#include "refresher.h"
#include "status_client.h"

namespace bidgate::daemon {

// Notices room that the provider has lost sight of, and that no open bid explains. Orders for it
// never reach the hook.
class RoomComparison final : public Observer {
 public:
  RoomComparison(Context& context, const StatusClient& status, Refresher& refresher);

  void applying(const cluster::Event& event, Time now) override;

 private:
  struct Shortfall {
    Resource resource = Resource::Cpu;
    std::int64_t theirs = 0;
    std::int64_t ours = 0;
    bool reserved = false;  // Reservations that are no bids of ours have it, and not a leak.
  };

  bool comparable() const { return status_.usable() && pending_.has_value(); }
  void compare_later();
  void compare();
  std::vector<Shortfall> shortfalls();
  void compare_nodes();
  std::string remedy() const;
  Finding health() const;

  Context& context_;
  const StatusClient& status_;
  Refresher& refresher_;
  std::optional<Resources> pending_;  // The sum of the last status's.
  std::vector<Shortfall> shortfalls_;
  std::int64_t polls_short_ = 0;
  std::map<std::string, std::int64_t> polls_short_by_node_;
  net::Timer timer_;
};

}  // namespace bidgate::daemon
