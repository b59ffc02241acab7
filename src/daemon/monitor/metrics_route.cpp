// GET /metrics. Anyone may ask, so it has a worker of its own.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "bidgate/api/inventory.h"
#include "bidgate/daemon/context.h"

namespace bidgate::daemon {
namespace {

// However often /metrics is asked for, the state thread copies the view no more often than this.
constexpr Duration kViewMaxAge = std::chrono::milliseconds(100);
// In seconds. A decision takes microseconds, unless it waits a second for the provider's status.
constexpr std::array kBuckets{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1., 2., 5.};

using Totals = std::map<std::string, double>;

// Kubernetes does not say which of a node's cards a pod has, so several models count as one.
std::string label_of(const Hardware& hardware) {
  if (hardware.cards.empty()) return "unknown";
  const std::string& model = hardware.cards.front().card.model;
  const bool alike = std::ranges::all_of(
      hardware.cards, [&](const InstalledCards& cards) { return cards.card.model == model; });
  return alike ? model : "mixed";
}

// The cluster's room, nodes and idle GPUs. It passes over every node, so keep it off the state
// thread. Nothing in it names a node.
Metrics room_metrics(const ViewCopy& copy) {
  const policy::Rooms rooms(copy.view, copy.settings->reserve);
  api::Account sum;
  Totals nodes{{"eligible", 0}}, idle, stranded, unhealthy;
  for (const policy::NodeView& node : copy.view.nodes) {
    if (node.exclusion == Exclusion::Absent) continue;
    ++nodes[node.eligible() ? "eligible" : std::string(name_of(node.exclusion))];
    if (!node.eligible()) continue;

    const api::Account account = api::account_of(node, rooms);
    sum += account;
    if (node.installed_gpus == 0) continue;

    const std::string model = label_of(copy.view.hardware[node.hardware]);
    idle[model] += static_cast<double>(account.idle_gpus);
    stranded[model] += account.stranded_gpus.value;
    unhealthy[model] += static_cast<double>(node.installed_gpus - node.allocatable.gpus);
  }

  Metrics metrics;
  const auto gauge_by = [&](const char* label, const char* name, std::string help,
                            const Totals& totals) {
    metrics.gauge(name, std::move(help), label,
                  [values = ByLabel(totals.begin(), totals.end())] { return values; });
  };
  const auto room_of = [&](Resource resource, const char* name, const char* what, double unit) {
    const auto in_units = [&](const Resources& all) {
      return static_cast<double>(all[resource]) / unit;
    };
    gauge_by("state", name, std::string(what) + " on the eligible nodes.",
             {{"allocatable", in_units(sum.allocatable)},
              {"used", in_units(sum.used)},
              {"leased", in_units(sum.leased.value)},
              {"pending", in_units(sum.pending)},
              {"held", in_units(sum.held)},
              {"reserved", in_units(sum.reserved)},
              {"headroom", in_units(sum.headroom)},
              {"free", in_units(sum.free)}});
  };
  room_of(Resource::Cpu, "bidgate_room_cpus", "CPUs", kMillisPerCpu);
  room_of(Resource::Memory, "bidgate_room_memory_bytes", "Memory", 1);
  room_of(Resource::EphemeralStorage, "bidgate_room_ephemeral_storage_bytes", "Disk", 1);
  room_of(Resource::Gpu, "bidgate_room_gpus", "GPUs", 1);
  gauge_by("state", "bidgate_nodes", "Nodes, eligible or by why they are not.", nodes);
  gauge_by("model", "bidgate_idle_gpus", "GPUs that no pod uses.", idle);
  gauge_by("model", "bidgate_stranded_gpus", "Idle GPUs that lack room for a lease.", stranded);
  gauge_by("model", "bidgate_unhealthy_gpus", "GPUs labelled but not allocatable.", unhealthy);
  return metrics;
}

class MetricsRoute final : public Feature, Observer {
 public:
  explicit MetricsRoute(Context& context) : context_(context) {
    context.live_cluster().observe(*this);
    context.routes().get("/metrics",
                         [this](net::Request&, const net::Responder& respond) { answer(respond); });
  }

 private:
  void decided(const Decided& decided) override {
    const double seconds = std::chrono::duration<double>(decided.took).count();
    ++decisions_;
    seconds_ += seconds;
    for (std::size_t i = 0; i < kBuckets.size(); ++i) within_[i] += seconds <= kBuckets[i] ? 1 : 0;
  }

  std::vector<Sample> durations() const {
    std::vector<Sample> samples{{{}, decisions_, "_count"}, {{}, seconds_, "_sum"}};
    for (std::size_t i = 0; i < kBuckets.size(); ++i) {
      samples.push_back({{{"le", fmt::format("{:g}", kBuckets[i])}}, within_[i], "_bucket"});
    }
    samples.push_back({{{"le", "+Inf"}}, decisions_, "_bucket"});
    return samples;
  }

  void answer(const net::Responder& respond) {
    Scrape begun;
    begun.read({{"bidgate_decision_duration_seconds", "From an order's arrival to its answer.",
                 Metric::Type::Histogram, [this] { return durations(); }}});
    begun.read(context_.metrics().all());
    worker_.submit([respond, scrape = std::move(begun),
                    copy = context_.live_cluster().copy(kViewMaxAge)]() mutable {
      respond(net::answer_or_problem([&] {
        scrape.read(room_metrics(*copy).all());
        return net::response_of("text/plain; version=0.0.4; charset=utf-8", scrape.text());
      }));
    });
  }

  Context& context_;
  double decisions_ = 0;
  double seconds_ = 0;
  std::array<double, kBuckets.size()> within_{};
  net::Worker worker_{"metrics", 1};  // The listener has requests share one answer at a time.
};

}  // namespace

std::unique_ptr<Feature> start_metrics(Context& context) {
  return std::make_unique<MetricsRoute>(context);
}

}  // namespace bidgate::daemon
