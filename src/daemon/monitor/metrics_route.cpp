// GET /metrics. Anyone may ask, so it has a worker of its own, and requests share one rendering.

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "activity.h"
#include "bidgate/daemon/context.h"
#include "room.h"

namespace bidgate::daemon {
namespace {

using Families = std::vector<prometheus::MetricFamily>;

// However often /metrics is asked for, the state thread copies the view no more often than this.
constexpr Duration kViewMaxAge = std::chrono::milliseconds(100);

void read_into(Families& families, const std::vector<Metric>& metrics) {
  for (const Metric& metric : metrics) {
    const bool counter = metric.type == Metric::Type::Counter;
    auto family = std::ranges::find(families, metric.name, &prometheus::MetricFamily::name);
    if (family == families.end()) {
      const auto type = counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
      family = families.insert(family, {metric.name, metric.help, type, {}});
    }
    for (const Sample& sample : metric.read()) {
      prometheus::ClientMetric& point = family->metric.emplace_back();
      for (const auto& [name, value] : sample.labels) point.label.push_back({name, value});
      (counter ? point.counter.value : point.gauge.value) = sample.value;
    }
  }
}

net::Response render(Families families, const ViewCopy& copy) {
  read_into(families, room_metrics(copy));
  std::erase_if(families, [](const auto& family) { return family.metric.empty(); });
  return net::response_of("text/plain; version=0.0.4; charset=utf-8",
                          prometheus::TextSerializer().Serialize(families));
}

class MetricsRoute : public Feature, Observer {
 public:
  explicit MetricsRoute(Context& context) : context_(context), activity_(context) {
    context.live_cluster().observe(*this);
    context.routes().get("/metrics", [this](net::Request&, const net::Responder& respond) {
      waiting_.push_back(respond);
      answer_waiting();
    });
  }

 private:
  void decided(const Decided& decided) override {
    latency_.Observe(std::chrono::duration<double>(decided.took).count());
  }

  void answer_waiting() {
    if (rendering_ || waiting_.empty()) return;
    Families families{{"bidgate_decision_duration_seconds",
                       "From an order's arrival to its answer.",
                       prometheus::MetricType::Histogram,
                       {latency_.Collect()}}};
    read_into(families, context_.metrics().all());
    rendering_ = worker_.submit([this, families = std::move(families),
                                 copy = context_.live_cluster().copy(kViewMaxAge),
                                 clients = std::exchange(waiting_, {})] {
      const net::Response response =
          net::answer_or_problem([&] { return render(families, *copy); });
      for (const net::Responder& respond : clients) respond(response);
      context_.loop().post([this] {
        rendering_ = false;
        answer_waiting();
      });
    });
  }

  Context& context_;
  Activity activity_;
  // A decision takes microseconds, unless it waits up to a second for the provider's status.
  prometheus::Histogram latency_{prometheus::Histogram::BucketBoundaries{
      0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 2, 5}};
  std::vector<net::Responder> waiting_;
  bool rendering_ = false;
  net::Worker worker_{"metrics", 2};
};

}  // namespace

std::unique_ptr<Feature> start_metrics(Context& context) {
  return std::make_unique<MetricsRoute>(context);
}

}  // namespace bidgate::daemon
