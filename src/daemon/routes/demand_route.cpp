// GET /v1/demand, and the pages of /v1/journal and /v1/missed. A report can take seconds, so it has
// one thread, and the pages another.

#include <atomic>
#include <map>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/journal/copy.h"
#include "bidgate/model/input_error.h"
#include "bidgate/net/url.h"
#include "bidgate/reports/demand.h"
#include "bidgate/reports/missed.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxWaiting = 16;
constexpr std::size_t kMaxReportsKept = 8;
// A slow report is used again for this many times as long as it took to make.
constexpr std::int64_t kReuseFactor = 20;
constexpr Duration kSlow = std::chrono::milliseconds(100);

class DemandRoute final : public Feature {
 public:
  explicit DemandRoute(Context& context)
      : context_(context), worker_("demand", kMaxWaiting), pager_("journal pages", kMaxWaiting) {
    if (context.config().journal) path_ = context.config().journal->path;
    context.routes().get("/v1/demand", std::bind_front(&DemandRoute::demand, this));
    context.routes().get("/v1/journal", std::bind_front(&DemandRoute::journal_page, this));
    context.routes().get("/v1/missed", std::bind_front(&DemandRoute::missed_page, this));
  }

  ~DemandRoute() override {
    stopping_ = true;
    worker_.stop();
  }

 private:
  struct Kept {
    std::string json;
    Time until;
  };

  static void submit(net::Worker& worker, const net::Responder& respond,
                     const std::function<net::Response()>& work) {
    const bool taken = worker.submit([respond, work] {
      try {
        respond(work());
      } catch (const std::exception& error) {
        respond(net::problem(503, error.what()));
      }
    });
    if (!taken) respond(net::problem(503, "too many reports are waiting"));
  }

  static net::Response no_journal() {
    return net::problem(404, "there is no journal: set journal.path");
  }

  void demand(const net::Request& request, const net::Responder& respond) {
    const Duration period = period_in(parameters_in(request.query, {"since"}));
    const ChainView chain = context_.chain();
    if (path_.empty() && !chain.stories) {
      return respond(context_.config().chain ? no_chain(context_) : no_journal());
    }
    const std::int64_t blocks = context_.config().settings->pricing.blocks_per_month;
    submit(worker_, respond, [=, this] { return answer(period, chain, blocks); });
  }

  void journal_page(const net::Request& request, const net::Responder& respond) {
    const std::string cursor = net::parse_query(request.query)["page"];
    if (path_.empty()) return respond(no_journal());
    submit(pager_, respond, [this, cursor] { return page_at(cursor); });
  }

  void missed_page(const net::Request& request, const net::Responder& respond) {
    const text::Value parameters = parameters_in(request.query, {"since", "page"});
    const text::Field page = text::Field(parameters)["page"];
    const Time since =
        page ? page.parse(reports::start_of_page) : start_of(period_in(parameters), context_.now());
    const auto store = context_.chain().stories;
    if (!store) return respond(no_chain(context_));
    submit(pager_, respond, [store, since] {
      return net::json_response(api::to_json(reports::list_missed(*store, since)) + '\n');
    });
  }

  net::Response page_at(const std::string& cursor) const try {
    return net::response_of("application/octet-stream", journal::read_page(path_, cursor));
  } catch (const InputError& error) {
    return net::problem(400, error.what());
  } catch (const std::exception& error) {
    return net::problem(503, path_ + " " + error.what());
  }

  api::Demand report(Time since, const ChainView& chain, std::int64_t blocks_per_month) const {
    const auto stop_if_asked = [this](double /*part*/) {
      if (stopping_) throw std::runtime_error("the daemon is stopping");
    };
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

  net::Response answer(Duration period, const ChainView& chain, std::int64_t blocks_per_month) {
    const Time start = context_.clock().now();
    std::erase_if(kept_, [&](const auto& entry) { return entry.second.until < start; });
    if (const auto kept = kept_.find(period); kept != kept_.end())
      return net::json_response(kept->second.json);
    std::string json =
        api::to_json(report(start_of(period, start), chain, blocks_per_month)) + '\n';
    const Duration took = context_.clock().now() - start;
    if (took >= kSlow && kept_.size() < kMaxReportsKept)
      kept_[period] = {json, start + took * kReuseFactor};
    return net::json_response(std::move(json));
  }

  Context& context_;
  std::string path_;
  std::atomic<bool> stopping_ = false;
  std::map<Duration, Kept> kept_;  // The worker's own.
  net::Worker worker_;
  net::Worker pager_;
};

}  // namespace

std::unique_ptr<Feature> start_demand_route(Context& context) {
  return std::make_unique<DemandRoute>(context);
}

}  // namespace bidgate::daemon
