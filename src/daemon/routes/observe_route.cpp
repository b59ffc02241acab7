// GET /v1/observe. It reads the whole journal, so it has a thread of its own.

#include "bidgate/config/config.h"
#include "bidgate/daemon/report_worker.h"
#include "bidgate/reports/observe.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

class ObserveRoute final : public Feature {
 public:
  explicit ObserveRoute(Context& context) : context_(context), worker_("observe", context) {
    if (context.config().journal) path_ = context.config().journal->path;
    context.routes().get("/v1/observe", std::bind_front(&ObserveRoute::answer, this));
  }

 private:
  void answer(const net::Request& request, const net::Responder& respond) {
    const Duration period = period_in(parameters_in(request.query, {"since"}));
    if (path_.empty()) return respond(no_journal());
    const auto work = [this, period] {
      const Time since = start_of(period, context_.clock().now());
      return json_of(reports::report_observed(journal::Journal(path_), since, worker_.progress()));
    };
    worker_.answer(respond, work, std::to_string(period.count()));
  }

  Context& context_;
  std::string path_;
  ReportWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_observe_route(Context& context) {
  return std::make_unique<ObserveRoute>(context);
}

}  // namespace bidgate::daemon
