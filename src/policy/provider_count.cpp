#include "bidgate/policy/provider_count.h"

#include "bidgate/policy/placement.h"

namespace bidgate::policy {
namespace {

// Passing this many nodes costs about as much as a note of where to start.
constexpr std::size_t kWorthRemembering = 64;

// The provider wants a replica's GPUs installed in one model, and does not know which are free.
const Card* card_for(const Service& service, const Hardware& hardware) {
  for (const InstalledCards& some : hardware.cards) {
    std::int64_t count = 0;
    for (const InstalledCards& cards : hardware.cards) {
      if (cards.card.model == some.card.model && accepts(service, cards.card)) count += cards.count;
    }
    if (count >= service.gpus) return &some.card;
  }
  return nullptr;
}

Service kept_to_model(Service service, const Card& first) {
  if (service.cards.empty()) service.cards.emplace_back();
  std::erase_if(service.cards, [&](const Card& wanted) {
    return !satisfies(first, {wanted.vendor, wanted.model});
  });
  for (Card& wanted : service.cards) wanted.model = first.model;
  return service;
}

}  // namespace

std::vector<CountedNode> unbooked_count(const ClusterView& view,
                                        const std::vector<NodeId>& by_name) {
  std::vector<CountedNode> count;
  count.reserve(by_name.size());
  for (const NodeId id : by_name) {
    const NodeView& node = view.nodes[id];
    // The provider overlooks taints, and knows nothing of pod slots.
    if (!node.eligible() && node.exclusion != Exclusion::Tainted) continue;
    count.push_back({id, node.hardware, node.free()});
    count.back().room.pods = 0;
  }
  return count;
}

std::optional<Booking> FirstFit::book(const std::vector<Service>& services) {
  const std::vector<CountedNode>& count = view_.provider_count;
  Resources least{kMaxAmount, kMaxAmount, kMaxAmount, kMaxAmount};
  for (const Service& service : services)
    least = least.at_most(replica_request(service, overcommit_));

  Booking booking;
  GroupNodes groups;
  std::size_t full = 0;  // The nodes before this have no room left for any of the services.
  for (auto service = services.rbegin(); service != services.rend(); ++service) {
    if (!book(*service, full, booking, groups)) return std::nullopt;
    if (services.size() <= kFewServices) continue;
    for (; full < count.size(); ++full) {
      const auto taken = booking.find(full);
      if (least.fits_in(count[full].room - (taken == booking.end() ? Resources{} : taken->second)))
        break;
    }
  }
  return booking;
}

// Each service starts again from the first node, and its replicas never go back.
bool FirstFit::book(const Service& asked, std::size_t from, Booking& booking, GroupNodes& groups) {
  Resources each = replica_request(asked, overcommit_);
  each.pods = 0;
  const std::vector<CountedNode>& count = view_.provider_count;
  const auto kind = std::tie(each, asked.cards, asked.volumes, asked.architecture);
  const auto known = first_with_room_.find(kind);
  const std::size_t start = known == first_with_room_.end() ? 0 : known->second;
  std::size_t first = start;
  std::optional<Service> of_one_model;
  std::int64_t left = asked.count;
  for (std::size_t at = std::max(start, from); at < count.size() && left > 0; ++at) {
    const Service& service = of_one_model ? *of_one_model : asked;
    const Hardware& hardware = view_.hardware[count[at].hardware];
    const bool may_fit = each.fits_in(count[at].room) && suits(hardware, service);
    const Card* const card = may_fit && each.gpus > 0 ? card_for(service, hardware) : nullptr;
    if (!may_fit || (card == nullptr && each.gpus > 0 && !hardware.cards.empty())) {
      if (at == first) ++first;
      continue;
    }
    const std::string& group = asked.interconnect_group;
    if (!group.empty()) {
      const DeviceAccounts& devices = view_.nodes[count[at].node].devices;
      const std::int64_t units = devices.allocatable.rdma_units - devices.used.rdma_units;
      if (units < each.gpus || groups.contains({group, at})) continue;
    }
    Resources& taken = booking[at];
    const std::int64_t replicas =
        copies_that_fit(each, count[at].room - taken, group.empty() ? left : 1);
    if (replicas > 0 && !group.empty()) groups.emplace(group, at);
    taken += each * replicas;
    left -= replicas;
    if (replicas > 0 && left > 0 && card != nullptr && !of_one_model) {
      of_one_model = kept_to_model(asked, *card);
    }
  }
  if (first >= start + kWorthRemembering) first_with_room_[kind] = first;
  return left == 0;
}

}  // namespace bidgate::policy
