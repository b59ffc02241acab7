// Looks for paid leases that have no node, for /health and /metrics.

#include <fmt/core.h>

#include "bidgate/model/input_error.h"
#include "lease_sources.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kBetweenSweeps = std::chrono::seconds(2);
// On a large cluster it rests this many times as long as a sweep took.
constexpr std::int64_t kRestFactor = 200;
constexpr Duration kLongestRest = std::chrono::seconds(30);
// A new pod may wait this long for its volume, or for the pod that it replaces.
constexpr Duration kWarnAfter = std::chrono::seconds(30);

class LeaseWatch final : public Feature {
 public:
  explicit LeaseWatch(Context& context)
      : context_(context), timer_(context.loop()), worker_("lease watch", context) {
    context.health().add("leases", [this] { return finding(); });
    context.metrics().gauge("bidgate_leases_without_node",
                            "Paid leases with a pod that has no working node, or with no pods.",
                            [this] { return static_cast<double>(since_.size()); });
    rest(kBetweenSweeps);
  }

 private:
  void rest(Duration pause) {
    timer_.after(pause, [this] {
      const policy::ClusterView& view = context_.live_cluster().view();
      if (!view.doubt.empty()) return rest(kBetweenSweeps);
      // A copy of the view would take fifty times the memory of these.
      std::vector<std::size_t> up;
      up.reserve(view.nodes.size());
      for (const policy::NodeView& node : view.nodes) {
        if (reports::is_up(node)) up.push_back(std::hash<std::string>()(node.name));
      }
      worker_.submit(
          [this, up = std::move(up), chain = context_.config().chain.has_value()]() mutable {
            sweep(std::move(up), chain);
          });
    });
  }

  void sweep(std::vector<std::size_t> up, bool chain_is_followed) {
    std::ranges::sort(up);
    reports::LeaseSources sources = lease_sources(context_, worker_);
    // The ledger has a health check of its own, and must not hide what Kubernetes shows.
    sources.prices = [&](const auto& visit) {
      try {
        // Only the chain can show a lease that has no namespace.
        if (chain_is_followed) context_.lease_prices(visit);
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
      }
    };
    const std::set<std::string> found =
        reports::leases_without_node(sources, [&](const std::string& node) {
          return std::ranges::binary_search(up, std::hash<std::string>()(node));
        });
    worker_.on_state_thread([&] { note(found, sources.now); });
  }

  void note(const std::set<std::string>& found, Time started) {
    std::erase_if(since_, [&](const auto& entry) { return !found.contains(entry.first); });
    for (const std::string& name : found) since_.try_emplace(name, started);
    lasting_ = std::ranges::count_if(
        since_, [&](const auto& entry) { return started - entry.second >= kWarnAfter; });
    rest(std::clamp((context_.now() - started) * kRestFactor, kBetweenSweeps, kLongestRest));
  }

  Finding finding() const {
    if (lasting_ == 0) return Finding::ok("no paid lease has been long without a node");
    return Finding::warn(
        fmt::format("a node is lacking for {}. `bidgate leases` says which, and why",
                    counted(lasting_, "paid lease")));
  }

  Context& context_;
  std::map<std::string, Time> since_;
  std::int64_t lasting_ = 0;
  net::Timer timer_;
  ReportWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_lease_watch(Context& context) {
  return std::make_unique<LeaseWatch>(context);
}

}  // namespace bidgate::daemon
