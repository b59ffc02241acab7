// GET /v1/market. It reads every story of the period, so it has a thread of its own.

#include <atomic>

#include "bidgate/daemon/context.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/reports/market.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

class MarketRoute final : public Feature {
 public:
  explicit MarketRoute(Context& context) : context_(context), worker_("market", kMostWaiting) {
    context.routes().get("/v1/market",
                         [this](const net::Request& request, const net::Responder& respond) {
                           const text::Value parameters = parameters_in(request.query, {"since"});
                           submit(period_in(parameters, std::chrono::days(30)), respond);
                         });
  }

  ~MarketRoute() override {
    stopping_ = true;
    worker_.stop();
  }

 private:
  static constexpr std::size_t kMostWaiting = 4;

  void submit(Duration period, const net::Responder& respond) {
    const ChainView chain = context_.chain();
    if (!chain.stories) return respond(no_chain(context_));
    const Time since = start_of(period, context_.now());
    const auto copy = context_.live_cluster().copy();
    if (!worker_.submit([=, this] { respond(answer(chain, since, *copy)); })) {
      respond(net::problem(503, "too many reports are waiting"));
    }
  }

  net::Response answer(const ChainView& chain, Time since, const ViewCopy& copy) const try {
    const auto each_story = [&](const auto& visit) {
      chain.stories->stories(since, [&](const OrderStory& story) {
        if (stopping_) throw std::runtime_error("the daemon is stopping");
        visit(story);
      });
    };
    const ChainPosition read = chain.stories->position();
    api::Market market = reports::report_market(
        each_story, read.height == 0 ? copy.taken : read.block_time, copy.view, *copy.settings);
    if (!chain.lag.empty())
      market.notes.push_back("The latest blocks may be missing: " + chain.lag);
    return net::json_response(api::to_json(market) + '\n');
  } catch (const std::exception& error) {
    return net::problem(503, error.what());
  }

  Context& context_;
  std::atomic<bool> stopping_ = false;
  net::Worker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_market_route(Context& context) {
  return std::make_unique<MarketRoute>(context);
}

}  // namespace bidgate::daemon
