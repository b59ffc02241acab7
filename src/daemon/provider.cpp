// All that bidgate has to do with the provider besides its hook: reading its status, and keeping
// its own inventory true.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "bidgate/config/config.h"
#include "leak_watch.h"
#include "refresher.h"
#include "status_client.h"

namespace bidgate::daemon {
namespace {

// The two views are of different moments, so only a shortfall that lasts means anything.
constexpr int kPollsBeforeRefresh = 2;
constexpr int kPollsBeforeWarning = 6;

// What the provider would have if it dropped every reservation. Memory is not compared, since a
// reservation's totals leave out its `ram` volumes.
struct Room {
  double cpus = 0;
  double gpus = 0;

  void add(const Resources& amounts) {
    cpus += static_cast<double>(amounts.cpu_millis) / kMillisPerCpu;
    gpus += static_cast<double>(amounts.gpus);
  }
  bool well_below(const Room& other) const {
    return gpus < other.gpus || cpus < other.cpus - std::max(1.0, other.cpus / 50);
  }
};

// Notices leaks that no order explains, such as those of hooks that never reached bidgate.
class RoomComparison final : public Observer {
 public:
  RoomComparison(Context& context, const StatusClient& status, Refresher& refresher)
      : context_(context), status_(status), refresher_(refresher), timer_(context.loop()) {
    context.gate().observe(*this);
    context.health().add("provider_inventory", [this] { return health(); });
    compare_later();
  }

  void applying(const cluster::Event& event, Time /*now*/) override {
    const auto* fetched = std::get_if<cluster::StatusFetched>(&event);
    if (fetched == nullptr) return;
    theirs_.emplace().add(fetched->status.available);
    for (const Resources& totals : fetched->status.pending) theirs_->add(totals);
  }

 private:
  bool comparable() const { return status_.usable() && theirs_.has_value(); }

  void compare_later() {
    timer_.after(context_.config().provider.poll_interval, [this] {
      compare();
      compare_later();
    });
  }

  void compare() {
    if (!comparable() || !context_.gate().view().doubt.empty()) {
      polls_short_ = 0;
      return;
    }
    ours_ = {};
    for (const policy::NodeView& node : context_.gate().view().nodes) {
      if (node.eligible()) ours_.add(node.free());
    }
    polls_short_ = theirs_->well_below(ours_) ? polls_short_ + 1 : 0;
    if (polls_short_ % (2 * kPollsBeforeWarning) == kPollsBeforeRefresh) refresher_.refresh();
  }

  Finding health() const {
    if (!comparable()) return Finding::off();
    if (polls_short_ < kPollsBeforeWarning) return Finding::ok("the provider sees the free room");
    return Finding::warn(fmt::format(
        "the provider keeps seeing less room than bidgate: {:.0f} of {:.0f} free CPUs, and {:.0f} "
        "of {:.0f} free GPUs. Orders for the rest never reach the hook. {}",
        theirs_->cpus, ours_.cpus, theirs_->gpus, ours_.gpus,
        refresher_.enabled()
            ? "Check that provider.refresh_pod is patched, and that the inventory operator runs"
            : "Set provider.refresh_pod"));
  }

  Context& context_;
  const StatusClient& status_;
  Refresher& refresher_;
  std::optional<Room> theirs_;
  Room ours_;
  std::int64_t polls_short_ = 0;
  net::Timer timer_;
};

class Provider final : public Feature {
 public:
  explicit Provider(Context& context)
      : status_(context),
        refresher_(context),
        leaks_(context, status_, refresher_),
        comparison_(context, status_, refresher_) {}

 private:
  StatusClient status_;
  Refresher refresher_;
  LeakWatch leaks_;
  RoomComparison comparison_;
};

}  // namespace

std::unique_ptr<Feature> start_provider(Context& context) {
  return std::make_unique<Provider>(context);
}

}  // namespace bidgate::daemon
