// Health checks for what costs money without any error: a lost hook, a GPU with no price or
// no label, and storage that the provider does not see.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/price.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::daemon {
namespace {

// Long enough for an alert to be seen, even if the hook is back at once.
constexpr Duration kWarnAtLeast = std::chrono::hours(1);

Finding check_gpu_prices(const policy::ClusterView& view, const policy::Pricing& pricing) {
  // The view keeps the hardware of nodes that have gone.
  std::vector<bool> installed(view.hardware.size());
  for (const policy::NodeView& node : view.nodes) {
    if (node.exclusion != Exclusion::Absent && node.exclusion != Exclusion::NotAkash) {
      installed[node.hardware] = true;
    }
  }

  bool any_gpus = false;
  std::map<std::string, Decimal> unpriced;
  for (std::size_t i = 0; i < installed.size(); ++i) {
    if (!installed[i]) continue;
    for (const InstalledCards& cards : view.hardware[i].cards) {
      any_gpus = true;
      if (policy::listed_gpu_rate(cards.card, pricing)) continue;
      unpriced.emplace(describe(cards.card), policy::gpu_rate(cards.card, pricing));
    }
  }
  if (!any_gpus) return Finding::off();
  if (unpriced.empty()) return Finding::ok("every installed GPU model has a price");

  std::string names;
  for (const auto& [name, rate] : unpriced) names += (names.empty() ? "" : ", ") + name;
  return Finding::warn(
      fmt::format("pricing.usd_per_month.gpu has no price for {}, which is sold at {} USD a month",
                  names, unpriced.begin()->second.str()));
}

Finding check_gpu_labels(const policy::ClusterView& view) {
  bool any_gpus = false;
  std::int64_t gpus = 0;
  std::int64_t nodes = 0;
  for (const policy::NodeView& node : view.nodes) {
    if (!node.eligible() || node.installed_gpus == 0) continue;
    any_gpus = true;
    const std::int64_t unlabelled = policy::unlabelled_gpus(node, view.hardware[node.hardware]);
    gpus += unlabelled;
    if (unlabelled > 0) ++nodes;
  }
  if (!any_gpus) return Finding::off();
  if (gpus == 0) return Finding::ok("every allocatable GPU has a capability label");
  return Finding::warn(fmt::format(
      "{} on {} cannot be sold, for lack of a label akash.network/capabilities.gpu.*: "
      "usually the provider's inventory operator does not know the card, or has not looked since "
      "it was installed. /v1/inventory shows them as unlabelled_gpus",
      describe(Resource::Gpu, gpus), counted(nodes, "node")));
}

Finding check_storage_classes(const policy::ClusterView& view) {
  const auto& listed = view.sources.storage_bytes;
  if (!listed.value || listed.stale) return Finding::off();
  std::vector<bool> seen(view.hardware.size());
  bool any_classes = false;
  std::set<std::string> unlisted;
  for (const policy::NodeView& node : view.nodes) {
    if (!node.eligible() || seen[node.hardware]) continue;
    seen[node.hardware] = true;
    for (const std::string& name : view.hardware[node.hardware].storage_classes) {
      if (!Volume{name}.persistent()) continue;
      any_classes = true;
      if (!listed.value->contains(name)) unlisted.insert(text::printable(name));
    }
  }
  if (!any_classes) return Finding::off();
  if (unlisted.empty()) return Finding::ok("the provider lists each class that nodes advertise");
  return Finding::warn(fmt::format(
      "nodes are labelled for storage class {}, which the provider's status does not list, so it "
      "bids on no such volume. The usual cause is a StorageClass without the label "
      "akash.network=true",
      fmt::join(unlisted, " and ")));
}

class IncomeChecks : public Feature, Observer {
 public:
  explicit IncomeChecks(Context& context) {
    context.live_cluster().observe(*this);
    context.health().add("unmatched_leases",
                         [this, &context] { return check_leases(context.now()); });
    context.health().add("gpu_prices", [&context] {
      return check_gpu_prices(context.live_cluster().view(), context.config().settings->pricing);
    });
    context.health().add("gpu_labels",
                         [&context] { return check_gpu_labels(context.live_cluster().view()); });
    context.health().add("storage_classes", [&context] {
      return check_storage_classes(context.live_cluster().view());
    });
  }

 private:
  void decided(const Decided& decided) override {
    // The provider always names an owner. An admin's trial with curl proves nothing about its hook.
    if (!decided.order.owner.empty()) asked_since_ = true;
  }

  void outcome(const cluster::Outcome& outcome, Time now) override {
    if (outcome.kind != cluster::Outcome::Kind::ForeignLease) return;
    log::warn("the new lease in namespace {} matches no bid of ours", outcome.lease);
    last_unmatched_ = now;
    asked_since_ = false;
  }

  Finding check_leases(Time now) const {
    if (!last_unmatched_ || (asked_since_ && now - *last_unmatched_ > kWarnAtLeast)) {
      return Finding::ok("no recent lease was won without a bid of ours");
    }
    return Finding::warn(fmt::format(
        "a new lease at {} matches no bid of ours{}", text::format_time(*last_unmatched_),
        asked_since_ ? ", but the hook has asked since"
                     : ", so the provider may have lost the hook: check its bidpricescript"));
  }

  std::optional<Time> last_unmatched_;
  bool asked_since_ = false;
};

}  // namespace

std::unique_ptr<Feature> start_income_checks(Context& context) {
  return std::make_unique<IncomeChecks>(context);
}

}  // namespace bidgate::daemon
