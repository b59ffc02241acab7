// Where the Cluster's nodes, leases and pods come from: a snapshot, or the API server.

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "allocator.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/kube/objects.h"
#include "bidgate/kube/snapshot.h"
#include "bidgate/kube/watcher.h"

namespace bidgate::daemon {
namespace {

using cluster::Kind;
using kube::ReflectorStatus;

constexpr std::array kKinds{Kind::Nodes, Kind::Namespaces, Kind::Pods};
constexpr int kWarningsPerMinute = 20;

void show_lists(const Context& context, const std::vector<cluster::Event>& events) {
  for (const cluster::Event& event : events) {
    if (is_list(event)) context.list_built(event);
  }
}

std::string count_of_nodes(std::ptrdiff_t count) {
  return fmt::format("{} {}", count, count == 1 ? "node" : "nodes");
}

Finding check_readable(const policy::ClusterView& view) {
  const auto count =
      std::ranges::count(view.nodes, Exclusion::Unreadable, &policy::NodeView::exclusion);
  if (count == 0) return Finding::ok("every node and pod can be read");
  return Finding::warn(count_of_nodes(count) +
                       " excluded for an object that cannot be read: the log names it");
}

Finding check_gpu_models(const policy::ClusterView& view) {
  const auto same_vendor = [](const InstalledCards& a, const InstalledCards& b) {
    return a.card.vendor == b.card.vendor;
  };
  const auto count = std::ranges::count_if(view.nodes, [&](const policy::NodeView& node) {
    const std::vector<InstalledCards>& cards = view.hardware[node.hardware].cards;
    return node.eligible() && std::ranges::adjacent_find(cards, same_vendor) != cards.end();
  });
  const auto confidential_only = std::ranges::count_if(
      view.nodes,
      [](const policy::NodeView& node) { return node.eligible() && node.passthrough_gpus > 0; });
  const auto has_ordinary_gpus = [](const policy::NodeView& node) {
    return node.passthrough_gpus == 0 ? node.allocatable.gpus > 0
                                      : node.installed_gpus > node.passthrough_gpus;
  };
  if (confidential_only > 0 && std::ranges::none_of(view.nodes, has_ordinary_gpus)) {
    return Finding::warn(count_of_nodes(confidential_only) +
                         " with only nvidia.com/pgpu cards, so no GPU order gets a bid. If the "
                         "provider takes only confidential ones, label the nodes "
                         "bidgate/lease-pgpu=true");
  }
  if (count == 0) return Finding::ok("no node mixes one vendor's GPU models");
  return Finding::warn(count_of_nodes(count) +
                       " with mixed GPU models: a pod cannot choose among its node's cards, so a "
                       "tenant may get another than it pays for");
}

void load_snapshot(Context& context) {
  kube::Snapshot snapshot = kube::read_snapshot(context.config().cluster.snapshot);
  for (const std::string& warning : snapshot.warnings) log::warn("{}", warning);
  show_lists(context, snapshot.events);
  for (cluster::Event& event : snapshot.events) context.live_cluster().apply(std::move(event));
  context.health().add("kubernetes", [] {
    return Finding::warn("the cluster is only a snapshot, which never changes");
  });
}

class WatchedCluster final : public Feature {
 public:
  explicit WatchedCluster(Context& context)
      : context_(context),
        minute_(context.loop()),
        watcher_(kube::find_credentials(context.config().cluster.kubeconfig),
                 context.config().cluster.max_staleness,
                 {[clock = context.clock()] { return clock.now(); },
                  [this](kube::Update update, net::Task done) {
                    hand_over(std::move(update), std::move(done));
                  }}) {
    log::info("following the cluster at {}", watcher_.server());
    context.config_changed.listen(
        [this] { watcher_.set_max_staleness(context_.config().cluster.max_staleness); });
    context.health().add("kubernetes", [this] { return check(); });
    add_counter("bidgate_kubernetes_lists_total", "Whole lists read from the API server.",
                &ReflectorStatus::lists);
    add_counter("bidgate_kubernetes_failures_total", "Lists and watches that failed.",
                &ReflectorStatus::failures);
    minute_.every(std::chrono::minutes(1), [this] { warnings_this_minute_ = 0; });
  }

 private:
  // On the watcher's thread.
  void hand_over(kube::Update update, net::Task done) {
    show_lists(context_, update.events);
    context_.loop().post([this, update = std::move(update), done = std::move(done)]() mutable {
      apply(update);
      done();
    });
  }

  void apply(kube::Update& update) {
    for (cluster::Event& event : update.events) context_.live_cluster().apply(std::move(event));
    for (const std::string& warning : update.warnings) {
      if (++warnings_this_minute_ <= kWarningsPerMinute) log::warn("{}", warning);
    }
    const std::string_view kind = kube::plural_of(update.kind);
    const ReflectorStatus old = std::exchange(statuses_[update.kind], update.status);
    if (update.status.lists != old.lists) log::info("listed the cluster's {}", kind);
    if (!update.status.problem.empty() && update.status.problem != old.problem) {
      log::warn("cannot follow {}: {}", kind, update.status.problem);
    }
    if (!update.credentials_error.empty() && update.credentials_error != credentials_error_) {
      log::warn("keeping the old credentials: {}", update.credentials_error);
    }
    credentials_error_ = std::move(update.credentials_error);
  }

  // The `inventory` check says whether a fault has lasted long enough to stop the bids.
  Finding check() {
    std::map<std::string, std::string> kinds_by_problem;
    for (const Kind kind : kKinds) {
      const ReflectorStatus& status = statuses_[kind];
      if (status.problem.empty() && status.lists > 0) continue;
      std::string& kinds =
          kinds_by_problem[status.problem.empty() ? "not listed yet" : status.problem];
      kinds += fmt::format("{}{}", kinds.empty() ? "" : ", ", kube::plural_of(kind));
    }
    std::string message;
    for (const auto& [problem, kinds] : kinds_by_problem) {
      message += fmt::format("{}{}: {}", message.empty() ? "" : "; ", kinds, problem);
    }
    if (!credentials_error_.empty()) {
      message += message.empty() ? "" : "; ";
      message += "the credentials cannot be read again: the log says why";
    }
    return message.empty() ? Finding::ok("watching nodes, namespaces and pods")
                           : Finding::warn(message);
  }

  void add_counter(std::string name, std::string help, std::uint64_t ReflectorStatus::* count) {
    context_.metrics().counter(std::move(name), std::move(help), "kind", [this, count] {
      ByLabel counts;
      for (const Kind kind : kKinds)
        counts.emplace_back(kube::plural_of(kind), statuses_[kind].*count);
      return counts;
    });
  }

  Context& context_;
  std::map<Kind, ReflectorStatus> statuses_;
  std::string credentials_error_;
  int warnings_this_minute_ = 0;
  net::Timer minute_;
  kube::Watcher watcher_;  // Last, so that its thread stops first.
};

}  // namespace

std::unique_ptr<Feature> start_cluster_source(Context& context) {
  give_back_large_buffers();
  std::unique_ptr<Feature> feature;
  if (context.config().cluster.snapshot.empty()) {
    feature = std::make_unique<WatchedCluster>(context);
  } else {
    load_snapshot(context);
  }
  context.health().add("objects",
                       [&context] { return check_readable(context.live_cluster().view()); });
  context.health().add("gpu_models",
                       [&context] { return check_gpu_models(context.live_cluster().view()); });
  return feature;
}

}  // namespace bidgate::daemon
