#include "bidgate/chain/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bidgate/policy/rules.h"
#include "bidgate/text/strings.h"

namespace bidgate::chain {
namespace {

constexpr std::size_t kMostLacks = 4;
constexpr std::size_t kMostNameBytes = 64;

// By Resource.
constexpr auto kRoomNames =
    std::to_array<std::string_view>({"CPU", "memory", "ephemeral storage", "GPUs", "pod slots"});
static_assert(kRoomNames.size() == kAllResources.size());

std::string room_name(Resource resource) {
  return std::string(kRoomNames.at(static_cast<std::size_t>(resource)));
}

std::string storage_name(const std::set<std::string>& classes) {
  return text::printable(fmt::to_string(fmt::join(classes, " and ")), kMostNameBytes) + " storage";
}

// "memory", "memory on a100 nodes", or "room for 8 x any nvidia".
std::string lacked_by_nodes(const policy::Replica& replica, policy::Lack lack) {
  using policy::Lack;
  std::string card = "GPU";
  if (replica.cards.size() == 1 && !replica.cards[0].vendor.empty()) {
    card = text::printable(describe(replica.cards[0]), kMostNameBytes);
  }
  const std::int64_t gpus = replica.request.gpus;
  const std::string where = gpus > 0 ? " on " + card + " nodes" : "";
  if (const auto resource = resource_of(lack); resource && lack != Lack::Gpus) {
    return room_name(*resource) + where;
  }
  if (lack == Lack::StorageClass) {
    return storage_name({replica.storage_classes.begin(), replica.storage_classes.end()}) + where;
  }
  if (lack == Lack::Architecture) return replica.architecture + " nodes";
  if (lack == Lack::Rdma) return "RDMA units" + where;
  if (lack == Lack::Held) return "room beside open bids" + where;
  if (gpus == 0) return "nodes";
  const bool any = replica.cards.size() == 1 && replica.cards[0].model.empty();
  return fmt::format("room for {} x {}{}", gpus, any ? "any " : "", card);
}

// For services that fit only apart.
std::string lacked_in_all(const Resources& wanted, const policy::ClusterView& view) {
  Resources available;
  for (const policy::NodeView& node : view.nodes) {
    if (node.eligible()) available += node.available();
  }
  for (const Resource resource : kAllResources) {
    if (wanted[resource] > available[resource]) return room_name(resource);
  }
  return "room for an order's services together";
}

// What would have to be added. The kinds of a refusal's figures tell which one it is.
std::string lacked(const policy::Refusal& refusal, const Resources& wanted,
                   const policy::ClusterView& view) {
  if (refusal.code == policy::ReasonCode::ProviderRefuses) return "room in the provider's count";
  if (const auto* replica = refusal.find<policy::Replica>()) {
    return lacked_by_nodes(*replica, refusal.find<policy::Lacks>()->nearest);
  }
  if (const auto* name = refusal.find<std::string>()) return storage_name({*name});
  return refusal.find<policy::Counted>() != nullptr ? "leased IPs" : lacked_in_all(wanted, view);
}

// A refusal names the first service that does not fit. Room for its cards alone would not do if
// another service lacks room for others.
std::vector<policy::Refusal> lacks_of_every_model(const Order& order,
                                                  const policy::ClusterView& view,
                                                  const policy::Settings& settings) {
  std::vector<policy::Refusal> lacks = policy::lack_of_room(order, view, settings);
  const auto* first = lacks.empty() ? nullptr : lacks.front().find<policy::Replica>();
  if (first == nullptr) return lacks;
  std::set<std::vector<Card>> tried{first->cards};
  for (const Service& service : order.services) {
    if (service.gpus == 0 || tried.size() > kMostLacks || !tried.insert(service.cards).second)
      continue;
    for (policy::Refusal& alone : policy::lack_of_room({.services = {service}}, view, settings)) {
      if (alone.find<policy::Replica>() != nullptr) lacks.push_back(std::move(alone));
    }
  }
  return lacks;
}

// What the provider checks, and the config gives bidgate no sight of.
std::vector<Cause> out_of_sight(const Order& order, const policy::Sources& sources) {
  std::vector<Cause> found;
  const auto add = [&](std::string_view setting, std::string_view words) {
    found.push_back({std::string(causes::kNotChecked), std::string(setting),
                     fmt::format("{}, set {}", words, setting)});
  };
  if (total_ips(order) > 0 && !sources.ips.configured) {
    add(causes::kIpSetting,
        "it needs a leased IP, and bidgate knows of no IP operator. If the provider has one");
  }
  if (total_persistent_bytes(order) > 0 && !sources.storage_bytes.configured) {
    add(causes::kStorageSetting,
        "it needs persistent storage, which may have run out. For bidgate to see what is free");
  }
  return found;
}

}  // namespace

Cause not_checked(std::string why) {
  return {std::string(causes::kNotChecked), "", std::move(why)};
}

std::vector<Cause> refusals_of(const akash::Group& group,
                               const std::optional<akash::ProviderListing>& listing,
                               const policy::ClusterView& view, const policy::Settings& settings,
                               bool late) {
  if (!group.valid()) return {{std::string(causes::kInvalid), "", group.fault}};
  std::vector<Cause> found;
  if (listing) found = akash::refusals_before_hook(group, *listing);
  // What is not advertised is mostly not installed, and lack of room would only say that again.
  if (has_cause(found, causes::kCapability)) return found;

  const bool sure = view.doubt.empty();
  const Order order = akash::as_the_hook_gets(group, settings.overcommit);
  std::string unknown;
  std::size_t lacks = 0;
  for (const policy::Refusal& refusal :
       sure ? lacks_of_every_model(order, view, settings) : std::vector<policy::Refusal>{}) {
    std::string words = in_words(refusal).message;
    using enum policy::ReasonCode;
    if (refusal.code != NoCapacity && refusal.code != ProviderRefuses) {
      unknown = std::move(words);
    } else if (++lacks <= kMostLacks) {
      if (late) words += " (as the cluster was when the order was read, which was later)";
      found.push_back({std::string(causes::kNoRoom),
                       lacked(refusal, total_request(order, settings.overcommit), view),
                       std::move(words)});
    }
  }
  if (!found.empty()) return found;
  if (!listing) return {not_checked("the chain did not give the provider's attributes")};
  if (!sure || late) return {not_checked("it is not known whether there was room at the time")};
  if (!unknown.empty()) return {not_checked(std::move(unknown))};
  return out_of_sight(order, view.sources);
}

}  // namespace bidgate::chain
