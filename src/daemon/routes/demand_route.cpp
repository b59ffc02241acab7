// GET /v1/demand, and the pages of /v1/journal and /v1/missed. A report can take seconds, so it has
// one thread, and the pages another.

#include "bidgate/config/config.h"
#include "bidgate/daemon/report_worker.h"
#include "bidgate/journal/copy.h"
#include "bidgate/model/input_error.h"
#include "bidgate/net/url.h"
#include "bidgate/reports/demand.h"
#include "bidgate/reports/missed.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

class DemandRoute final : public Feature {
 public:
  explicit DemandRoute(Context& context)
      : context_(context), worker_("demand", context), pager_("journal pages", context) {
    if (context.config().journal) path_ = context.config().journal->path;
    context.routes().get("/v1/demand", std::bind_front(&DemandRoute::demand, this));
    context.routes().get("/v1/journal", std::bind_front(&DemandRoute::journal_page, this));
    context.routes().get("/v1/missed", std::bind_front(&DemandRoute::missed_page, this));
  }

 private:
  void demand(const net::Request& request, const net::Responder& respond) {
    const Duration period = period_in(parameters_in(request.query, {"since"}));
    const ChainView chain = context_.chain();
    if (path_.empty() && !chain.stories) {
      return respond(context_.config().chain ? no_chain(context_) : no_journal());
    }
    const std::int64_t blocks = context_.config().settings->pricing.blocks_per_month;
    const auto work = [=, this] {
      return json_of(report(start_of(period, context_.clock().now()), chain, blocks));
    };
    worker_.answer(respond, work, std::to_string(period.count()));
  }

  void journal_page(const net::Request& request, const net::Responder& respond) {
    const std::string cursor = net::parse_query(request.query)["page"];
    if (path_.empty()) return respond(no_journal());
    pager_.answer(respond, [this, cursor] { return page_at(cursor); });
  }

  void missed_page(const net::Request& request, const net::Responder& respond) {
    const text::Value parameters = parameters_in(request.query, {"since", "page"});
    const text::Field page = text::Field(parameters)["page"];
    const Time since =
        page ? page.parse(reports::start_of_page) : start_of(period_in(parameters), context_.now());
    const auto store = context_.chain().stories;
    if (!store) return respond(no_chain(context_));
    pager_.answer(respond, [store, since] { return json_of(reports::list_missed(*store, since)); });
  }

  net::Response page_at(const std::string& cursor) const try {
    return net::response_of("application/octet-stream", journal::read_page(path_, cursor));
  } catch (const InputError& error) {
    return net::problem(400, error.what());
  } catch (const std::exception& error) {
    return net::problem(503, path_ + " " + error.what());
  }

  api::Demand report(Time since, const ChainView& chain, std::int64_t blocks_per_month) const {
    const auto stop_if_asked = worker_.progress();
    api::Demand demand;
    if (!path_.empty()) {
      demand = reports::report_demand(journal::Journal(path_), since, stop_if_asked);
    }
    if (chain.stories) {
      reports::add_missed(demand, *chain.stories, since, blocks_per_month, stop_if_asked);
    }
    if (!chain.lag.empty())
      demand.notes.push_back("The latest blocks may be missing: " + chain.lag);
    if (path_.empty() && demand.missed) {
      demand.from = demand.missed->from;
      demand.to = demand.missed->to;
      demand.notes.emplace_back("To see the orders that did reach the hook, set journal.path.");
    }
    return demand;
  }

  Context& context_;
  std::string path_;
  ReportWorker worker_;
  ReportWorker pager_;
};

}  // namespace

std::unique_ptr<Feature> start_demand_route(Context& context) {
  return std::make_unique<DemandRoute>(context);
}

}  // namespace bidgate::daemon
