#pragma once

// The provider's own count of its room. It books each order on the first nodes that fit, whatever
// we plan, and one that fits nowhere in that count never reaches the hook.

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"
#include "bidgate/policy/trial.h"

namespace bidgate::policy {

// The count with no order booked. `by_name` has the view's nodes in the order of their names.
std::vector<CountedNode> unbooked_count(const ClusterView& view,
                                        const std::vector<NodeId>& by_name);

// What an order takes from a count, by position in it.
using Booking = std::map<std::size_t, Resources>;

// Books orders on a count whose room only shrinks while this lives.
class FirstFit {
 public:
  FirstFit(const ClusterView& view, const Overcommit& overcommit)
      : view_(view), overcommit_(overcommit) {}

  // Nothing if the provider would refuse these services.
  std::optional<Booking> book(const std::vector<Service>& services);

 private:
  // The interconnect groups of one order, each with a position in the count that it has taken.
  using GroupNodes = std::set<std::pair<std::string_view, std::size_t>>;

  bool book(const Service& asked, std::size_t from, Booking& booking, GroupNodes& groups);

  const ClusterView& view_;
  Overcommit overcommit_;
  // No node before this one has room for such a replica, so like bids do not search again.
  std::map<std::tuple<Resources, std::vector<Card>, std::vector<Volume>, std::string>, std::size_t,
           std::less<>>
      first_with_room_;
};

// Whether a bid on this order reads the count at all.
bool may_hide_gpus(const Order& order, const Trial& trial, const Settings& settings);

}  // namespace bidgate::policy
