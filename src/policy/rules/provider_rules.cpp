// The rules that read the provider's own count.

#include <fmt/core.h>

#include "bidgate/policy/provider_count.h"
#include "bidgate/policy/reserve.h"
#include "bidgate/policy/rules.h"

namespace bidgate::policy {
namespace {

// A GPU replica that we expect an order for.
struct Expected {
  Card card;
  std::optional<Resources> request;  // If unset, one GPU at its node's reserve.

  auto operator<=>(const Expected&) const = default;
};

class Outlook {
 public:
  Outlook(const ClusterView& view, const Reserves& reserves, const Booking& booking)
      : view_(view), rooms_(view, reserves), booking_(booking) {}

  // Those that lose their room on some node to the booking.
  std::map<Expected, Resources> displaced() const {
    std::map<Expected, Resources> found;
    for (const auto& [at, taken] : booking_) {
      const CountedNode& counted = view_.provider_count[at];
      const auto consider = [&](const Expected& expected) {
        const Resources request = request_on(counted, expected);
        if (request.fits_in(counted.room) && !request.fits_in(counted.room - taken)) {
          found.emplace(expected, request);
        }
      };
      for (const InstalledCards& cards : view_.hardware[counted.hardware].cards) {
        consider({cards.card});
        if (!view_.demand.telling()) continue;
        for (const GpuShape& shape : view_.demand.shapes) consider({cards.card, shape.request});
      }
    }
    return found;
  }

  // Whether we could lease it, while the provider would see no room for it.
  bool hidden(const Expected& expected) const {
    bool leasable = false;
    for (std::size_t at = 0; at < view_.provider_count.size(); ++at) {
      const CountedNode& counted = view_.provider_count[at];
      const std::vector<InstalledCards>& cards = view_.hardware[counted.hardware].cards;
      if (std::ranges::find(cards, expected.card, &InstalledCards::card) == cards.end()) continue;
      const Resources request = request_on(counted, expected);
      const auto taken = booking_.find(at);
      if (request.fits_in(taken == booking_.end() ? counted.room : counted.room - taken->second)) {
        return false;
      }
      const NodeView& node = view_.nodes[counted.node];
      leasable = leasable || (node.eligible() && request.fits_in(node.available()));
    }
    return leasable;
  }

 private:
  Resources request_on(const CountedNode& counted, const Expected& expected) const {
    Resources request;
    if (expected.request) {
      request = *expected.request;
    } else {
      request = rooms_.of(view_.nodes[counted.node]).per_gpu;
      request.cpu_millis = std::max<std::int64_t>(request.cpu_millis, 1);
      request.memory_bytes = std::max<std::int64_t>(request.memory_bytes, 1);
      request.gpus = 1;
    }
    request.pods = 0;
    return request;
  }

  const ClusterView& view_;
  Rooms rooms_;
  const Booking& booking_;
};

}  // namespace

bool may_hide_gpus(const Order& order, const ClusterView& view, const Settings& settings) {
  // A lone order is let through, or a large one could never be leased.
  return view.held.bids > 0 && settings.reserve.per_idle_gpu.on() && !asks_for_gpus(order);
}

void check_gpus_stay_in_sight(const Order& order, const ClusterView& view, const Settings& settings,
                              Reasons& reasons) {
  if (!may_hide_gpus(order, view, settings)) return;
  const std::optional<Booking> booking = FirstFit(view, settings.overcommit).book(order.services);
  if (!booking) return;
  const Outlook outlook(view, settings.reserve, *booking);
  for (const auto& [expected, request] : outlook.displaced()) {
    if (!outlook.hidden(expected)) continue;
    reasons.push_back(
        {ReasonCode::HidesGpus,
         fmt::format("the provider books open bids on the first node that fits: with this one and "
                     "{} more, it would see no room for {} ({}) with {} and {}",
                     view.held.bids, describe(Resource::Gpu, request.gpus), describe(expected.card),
                     describe(Resource::Cpu, request.cpu_millis),
                     describe(Resource::Memory, request.memory_bytes))});
    return;
  }
}

void check_provider_has_room(const Order& order, const ClusterView& view, const Settings& settings,
                             Reasons& reasons) {
  if (view.provider_count.empty() || FirstFit(view, settings.overcommit).book(order.services)) {
    return;
  }
  reasons.push_back({ReasonCode::ProviderRefuses,
                     "the order fits, but the provider would refuse it before the hook: its own "
                     "count, which books each order on the first node that fits, has no room"});
}

}  // namespace bidgate::policy
