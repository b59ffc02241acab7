// GET /v1/market. It reads every story of the period, so it has a thread of its own.

#include "bidgate/daemon/report_worker.h"
#include "bidgate/journal/story_store.h"
#include "bidgate/reports/market.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

class MarketRoute final : public Feature {
 public:
  explicit MarketRoute(Context& context) : context_(context), worker_("market", context) {
    context.routes().get("/v1/market",
                         [this](const net::Request& request, const net::Responder& respond) {
                           const text::Value parameters = parameters_in(request.query, {"since"});
                           submit(period_in(parameters, std::chrono::days(30)), respond);
                         });
  }

 private:
  void submit(Duration period, const net::Responder& respond) {
    const ChainView chain = context_.chain();
    if (!chain.stories) return respond(no_chain(context_));
    const Time since = start_of(period, context_.now());
    worker_.answer(respond, [=, this] { return answer(chain, since); });
  }

  net::Response answer(const ChainView& chain, Time since) const {
    const auto copy = worker_.view();
    const auto each_story = [&](const auto& visit) {
      chain.stories->stories(since, [&](const OrderStory& story) {
        worker_.stop_if_asked();
        visit(story);
      });
    };
    const ChainPosition read = chain.stories->position();
    api::Market market = reports::report_market(
        each_story, read.height == 0 ? copy->taken : read.block_time, copy->view, *copy->settings);
    if (!chain.lag.empty())
      market.notes.push_back("The latest blocks may be missing: " + chain.lag);
    return json_of(market);
  }

  Context& context_;
  ReportWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_market_route(Context& context) {
  return std::make_unique<MarketRoute>(context);
}

}  // namespace bidgate::daemon
