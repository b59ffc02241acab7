// GET /metrics. Anyone may ask, so it has a worker of its own.

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <utility>

#include "activity.h"
#include "bidgate/daemon/context.h"
#include "room.h"

namespace bidgate::daemon {
namespace {

// However often /metrics is asked for, the state thread copies the view no more often than this.
constexpr Duration kViewMaxAge = std::chrono::milliseconds(100);
// In seconds. A decision takes microseconds, unless it waits a second for the provider's status.
constexpr std::array kBuckets{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1., 2., 5.};

class MetricsRoute : public Feature, Observer {
 public:
  explicit MetricsRoute(Context& context) : context_(context), activity_(context) {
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
        scrape.read(room_metrics(*copy));
        return net::response_of("text/plain; version=0.0.4; charset=utf-8", scrape.text());
      }));
    });
  }

  Context& context_;
  Activity activity_;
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
