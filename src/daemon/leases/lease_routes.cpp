// GET /v1/leases and GET /v1/unstrand.

#include "bidgate/config/config.h"
#include "bidgate/text/strings.h"
#include "lease_sources.h"
#include "routes/query.h"

namespace bidgate::daemon {
namespace {

reports::LeaseQuery lease_query_in(std::string_view query) {
  const text::Value parameters = parameters_in(query, {"owner", "node", "drain", "limit", "page"});
  const text::Field given(parameters);
  const text::Field drain = given["drain"], limit = given["limit"];
  if (drain && given["node"]) drain.fail("cannot be given with node");
  const text::Field node = drain ? drain : given["node"];
  const std::string name(text::trim(node.string_or("")));
  if (drain && name.empty()) drain.fail("must name a node");
  return {text::lower(text::trim(given["owner"].string_or(""))), name, static_cast<bool>(drain),
          limit ? limit.integer(1, reports::kMostLeasesInAPage) : reports::kMostLeasesInAPage,
          given["page"].string_or("")};
}

class LeaseRoutes final : public Feature {
 public:
  explicit LeaseRoutes(Context& context) : context_(context), worker_("leases", context) {
    context.routes().get("/v1/leases", std::bind_front(&LeaseRoutes::leases, this));
    context.routes().get("/v1/unstrand", std::bind_front(&LeaseRoutes::unstrand, this));
  }

 private:
  void leases(const net::Request& request, const net::Responder& respond) {
    worker_.answer(respond, [this, query = lease_query_in(request.query)] {
      const auto copy = worker_.view();
      try {
        return json_of(reports::report_leases(lease_sources(context_, worker_), query, copy->view,
                                              *copy->settings));
      } catch (const InputError& error) {
        return net::problem(copy->view.doubt.empty() ? 400 : 503, error.what());
      }
    });
  }

  void unstrand(const net::Request& request, const net::Responder& respond) {
    parameters_in(request.query, {});
    worker_.answer(respond, [this, has_webhook = context_.config().webhook.has_value()] {
      const auto copy = worker_.view();
      const bool steered = has_webhook && copy->settings->mode != policy::Mode::Observe;
      return json_of(reports::report_unstrand(lease_sources(context_, worker_), copy->view,
                                              *copy->settings, steered));
    });
  }

  Context& context_;
  ReportWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_lease_routes(Context& context) {
  return std::make_unique<LeaseRoutes>(context);
}

}  // namespace bidgate::daemon
