// GET /v1/demand and /v1/journal, which read the journal. A report can take seconds, so each has a
// thread of its own.

#include <atomic>
#include <map>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/journal/copy.h"
#include "bidgate/model/input_error.h"
#include "bidgate/net/url.h"
#include "bidgate/reports/demand.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxWaiting = 16;
constexpr std::size_t kMaxReportsKept = 8;
// A slow report is used again for this many times as long as it took to make.
constexpr std::int64_t kReuseFactor = 20;
constexpr Duration kSlow = std::chrono::milliseconds(100);

// Zero for the whole journal.
Duration period_in(std::string_view query) {
  Duration period{};
  for (const auto& [name, value] : net::parse_query(query)) {
    if (name != "since")
      throw InputError(text::in_quotes(name) + " is unknown: there is only since");
    try {
      period = text::parse_duration(value);
    } catch (const InputError& error) {
      throw InputError(std::string("since: ") + error.what());
    }
  }
  return period;
}

class DemandRoute final : public Feature {
 public:
  explicit DemandRoute(Context& context)
      : clock_(context.clock()),
        worker_("demand", kMaxWaiting),
        pager_("journal pages", kMaxWaiting) {
    if (context.config().journal) path_ = context.config().journal->path;
    context.routes().get("/v1/demand",
                         [this](const net::Request& request, const net::Responder& respond) {
                           const Duration period = period_in(request.query);
                           submit(worker_, respond, [this, period] { return answer(period); });
                         });
    context.routes().get(
        "/v1/journal", [this](const net::Request& request, const net::Responder& respond) {
          submit(pager_, respond, [this, cursor = net::parse_query(request.query)["page"]] {
            return page_at(cursor);
          });
        });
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

  void submit(net::Worker& worker, const net::Responder& respond,
              const std::function<net::Response()>& work) const {
    if (path_.empty()) return respond(net::problem(404, "there is no journal: set journal.path"));
    if (!worker.submit([respond, work] { respond(work()); })) {
      respond(net::problem(503, "too many reports are waiting"));
    }
  }

  net::Response page_at(const std::string& cursor) const try {
    return net::response_of("application/octet-stream", journal::read_page(path_, cursor));
  } catch (const InputError& error) {
    return net::problem(400, error.what());
  } catch (const std::exception& error) {
    return net::problem(503, path_ + " " + error.what());
  }

  net::Response answer(Duration period) {
    const Time start = clock_.now();
    std::erase_if(kept_, [&](const auto& entry) { return entry.second.until < start; });
    if (const auto kept = kept_.find(period); kept != kept_.end())
      return net::json_response(kept->second.json);
    try {
      const auto stop_if_asked = [this](double /*part*/) {
        if (stopping_) throw std::runtime_error("the daemon is stopping");
      };
      const Time since = period == Duration{} ? Time::min() : start - period;
      std::string json =
          api::to_json(reports::report_demand(journal::Journal(path_), since, stop_if_asked)) +
          '\n';
      const Duration took = clock_.now() - start;
      if (took >= kSlow && kept_.size() < kMaxReportsKept)
        kept_[period] = {json, start + took * kReuseFactor};
      return net::json_response(std::move(json));
    } catch (const std::exception& error) {
      return net::problem(503, error.what());
    }
  }

  Clock clock_;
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
