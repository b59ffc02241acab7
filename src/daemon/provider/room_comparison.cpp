#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "bidgate/config/config.h"
#include "bidgate/policy/reserve.h"
#include "provider.h"

namespace bidgate::daemon {
namespace {

// The two views are of different moments, so only a shortfall that lasts means anything.
constexpr int kPollsBeforeRefresh = 2;
constexpr int kPollsBeforeWarning = 6;

constexpr std::array kCompared{Resource::Gpu, Resource::Cpu, Resource::Memory,
                               Resource::EphemeralStorage};

// The inventory operator rounds, and counts pods a little differently from the scheduler.
bool well_below(std::int64_t theirs, std::int64_t ours, Resource resource) {
  constexpr Resources kSlack{kMillisPerCpu, kGibibyte, 10 * kGibibyte};
  return ours - theirs > (resource == Resource::Gpu ? 0 : std::max(kSlack[resource], ours / 50));
}

// A status can list anything, and the sum must stay within 64 bits.
void add_capped(Resources& sum, const Resources& amounts) {
  constexpr std::int64_t kMost = std::int64_t{1} << 61;
  for (const Resource resource : kCompared) {
    sum[resource] = std::min(sum[resource] + std::min(amounts[resource], kMost), kMost);
  }
}

// Notices room that the provider has lost sight of, and that no open bid explains. Orders for it
// never reach the hook.
class RoomComparison final : public Feature {
 public:
  RoomComparison(Context& context, const StatusSource& status, ProviderRefresher& refresher)
      : context_(context), status_(status), refresher_(refresher), timer_(context.loop()) {
    context.health().add("provider_inventory", [this] { return health(); });
    compare_later();
  }

 private:
  struct Shortfall {
    Resource resource = Resource::Cpu;
    std::int64_t theirs = 0;
    std::int64_t ours = 0;
    bool reserved = false;  // Reservations that are no bids of ours have it, and not a leak.
  };

  bool comparable() const { return status_.usable() && status_.report() != nullptr; }

  void compare_later() {
    timer_.after(context_.config().provider.poll_interval, [this] {
      compare();
      compare_later();
    });
  }

  void compare() {
    if (comparable() && context_.live_cluster().view().doubt.empty()) {
      shortfalls_ = shortfalls();
      compare_nodes();
    } else {
      shortfalls_.clear();
      polls_short_by_node_.clear();
      context_.live_cluster().cap_provider_count({});
    }
    polls_short_ = shortfalls_.empty() ? 0 : polls_short_ + 1;
    if (polls_short_ % (2 * kPollsBeforeWarning) == kPollsBeforeRefresh) refresher_.refresh();
  }

  std::vector<Shortfall> shortfalls() {
    const policy::ClusterView& view = context_.live_cluster().counted_view();
    Resources ours;
    for (const policy::CountedNode& counted : view.provider_count) {
      if (view.nodes[counted.node].eligible()) add_capped(ours, counted.room);
    }
    // Room that no lease can use must not make up for room that is lost.
    std::unordered_set<std::string_view> closed;
    for (const policy::NodeView& node : view.nodes) {
      if (!node.eligible() && !node.name.empty()) closed.insert(node.name);
    }
    Resources theirs;
    for (const akash::ProviderNode& node : status_.report()->nodes) {
      if (!closed.contains(node.name)) add_capped(theirs, node.available);
    }
    Resources our_bids;
    for (const Resources& totals : context_.live_cluster().cluster().reservations()) {
      add_capped(our_bids, totals);
    }
    Resources pending;
    for (const Resources& totals : status_.report()->status.pending) add_capped(pending, totals);
    const Resources others = (pending - our_bids).at_least_zero();

    std::vector<Shortfall> found;
    for (const Resource resource : kCompared) {
      const std::int64_t seen = theirs[resource];
      if (well_below(seen + others[resource], ours[resource], resource)) {
        found.push_back({resource, seen + others[resource], ours[resource]});
      } else if (seen <= ours[resource] / 10 && well_below(seen, ours[resource], resource)) {
        // Some are always on their way to the hook, so they matter only once they fill it.
        found.push_back({resource, seen, ours[resource], true});
      }
    }
    return found;
  }

  // The sums can agree while one node is short, since the provider books on the first that fits.
  void compare_nodes() {
    const policy::ClusterView& view = context_.live_cluster().counted_view();
    const policy::Rooms rooms(view, context_.config().settings->reserve);
    std::unordered_map<std::string_view, Resources> listed;
    for (const akash::ProviderNode& node : status_.report()->nodes)
      listed.emplace(node.name, node.available);

    const auto polls_before = std::exchange(polls_short_by_node_, {});
    std::map<std::string, Resources> caps;
    Shortfall in_sight{.resource = Resource::Gpu, .reserved = true};
    for (const policy::CountedNode& counted : view.provider_count) {
      const policy::NodeView& node = view.nodes[counted.node];
      if (!node.eligible()) continue;
      const auto found = listed.find(node.name);
      Resources most{kMaxAmount, kMaxAmount, kMaxAmount, kMaxAmount};
      for (const Resource resource : kCompared) {
        const std::int64_t seen = found == listed.end() ? 0 : found->second[resource];
        if (well_below(seen, counted.room[resource], resource)) most[resource] = seen;
      }
      const Resources theirs = counted.room.at_most(most);
      Resources one_gpu = rooms.of(node).one_gpu_at_the_reserve();
      one_gpu.ephemeral_storage_bytes = one_gpu.pods = 0;  // Neither is compared.
      in_sight.ours += one_gpu.fits_in(counted.room) ? counted.room.gpus : 0;
      in_sight.theirs += one_gpu.fits_in(theirs) ? counted.room.gpus : 0;
      if (theirs == counted.room) continue;
      const std::int64_t polls =
          polls_before.contains(node.name) ? polls_before.at(node.name) + 1 : 1;
      polls_short_by_node_.emplace(node.name, polls);
      if (polls > kPollsBeforeRefresh) caps.emplace(node.name, most);
    }
    if (shortfalls_.empty() && in_sight.theirs < in_sight.ours) shortfalls_.push_back(in_sight);
    context_.live_cluster().cap_provider_count(std::move(caps));
  }

  std::string remedy() const {
    if (std::ranges::all_of(shortfalls_, &Shortfall::reserved)) {
      return "It has reserved the rest for orders that are no open bids of ours, or for leases "
             "that "
             "it still lists as pending. If that lasts ten minutes, restart the provider";
    }
    std::string finished_pods =
        "The provider counts Failed and Succeeded pods until they are deleted: run `kubectl delete "
        "pods -A --field-selector status.phase=Failed`, and the same for Succeeded. If that does "
        "not "
        "help, restart its inventory operator";
    if (refresher_.works()) return finished_pods;
    return (refresher_.enabled() ? "Check that provider.refresh_pod is patched. "
                                 : "Set provider.refresh_pod. ") +
           finished_pods;
  }

  Finding health() const {
    if (!comparable()) return Finding::off();
    if (polls_short_ < kPollsBeforeWarning) return Finding::ok("the provider sees the free room");
    std::string metrics;
    for (const auto& [resource, theirs, ours, reserved] : shortfalls_) {
      metrics += fmt::format(
          "{}{} where there {} {}", metrics.empty() ? "" : ", and ", describe(resource, theirs),
          resource == Resource::Gpu && ours > 1 ? "are" : "is", describe(resource, ours));
    }
    return Finding::warn(fmt::format(
        "the provider keeps seeing less free room than bidgate: {}. Orders for the rest "
        "never reach the hook. {}",
        metrics, remedy()));
  }

  Context& context_;
  const StatusSource& status_;
  ProviderRefresher& refresher_;
  std::vector<Shortfall> shortfalls_;
  std::int64_t polls_short_ = 0;
  std::map<std::string, std::int64_t> polls_short_by_node_;
  net::Timer timer_;
};

}  // namespace

std::unique_ptr<Feature> compare_room(Context& context, const StatusSource& status,
                                      ProviderRefresher& refresher) {
  return std::make_unique<RoomComparison>(context, status, refresher);
}

}  // namespace bidgate::daemon
