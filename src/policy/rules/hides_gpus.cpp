// Open bids must not take the last room that the provider's own count has for a GPU order.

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
  Outlook(const Trial& trial, const Reserves& reserves, const Booking& booking)
      : trial_(trial), view_(trial.view()), rooms_(view_, reserves), booking_(booking) {}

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
      const NodeView& node = trial_.node(counted.node);
      leasable = leasable || (node.eligible() && request.fits_in(node.available()));
    }
    return leasable;
  }

 private:
  Resources request_on(const CountedNode& counted, const Expected& expected) const {
    Resources request = expected.request
                            ? *expected.request
                            : rooms_.of(trial_.node(counted.node)).one_gpu_at_the_reserve();
    request.pods = 0;
    return request;
  }

  const Trial& trial_;
  const ClusterView& view_;
  Rooms rooms_;
  const Booking& booking_;
};

}  // namespace

bool may_hide_gpus(const Order& order, const Trial& trial, const Settings& settings) {
  // A lone order is let through, or a large one could never be leased.
  return trial.held().bids > 0 && settings.reserve.per_idle_gpu.on() && !asks_for_gpus(order);
}

void check_gpus_stay_in_sight(const Case& asked, Findings& findings) {
  const Trial& trial = asked.trial;
  const Settings& settings = asked.settings;
  if (!findings.refusals.empty() || !may_hide_gpus(asked.order, trial, settings)) return;
  const std::optional<Booking> booking =
      FirstFit(trial.view(), settings.overcommit).book(asked.order.services);
  if (!booking) return;
  const Outlook outlook(trial, settings.reserve, *booking);
  for (const auto& [expected, request] : outlook.displaced()) {
    if (!outlook.hidden(expected)) continue;
    return findings.refuse(says::kHidesGpus(trial.held().bids, {Resource::Gpu, request.gpus},
                                            expected.card, {Resource::Cpu, request.cpu_millis},
                                            {Resource::Memory, request.memory_bytes}));
  }
}

}  // namespace bidgate::policy
