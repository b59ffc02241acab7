// What the main listener answers from a copy of the view. A check can take seconds, so checks have
// a worker of their own. The rest share one, so that a dashboard leaves a core free for bids.

#include "access.h"
#include "answers.h"
#include "bidgate/api/inventory.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/view_worker.h"

namespace bidgate::daemon {
namespace {

class ViewRoutes final : public Feature {
 public:
  explicit ViewRoutes(Context& context)
      : checks_("checks", context.loop(), context.loop(), context.live_cluster()),
        reports_("view-reports", context.loop(), context.loop(), context.live_cluster()) {
    context.routes().get(
        "/v1/inventory", [this, &context](net::Request&, const net::Responder& respond) {
          const bool has_journal = context.config().journal.has_value();
          reports_.answer({}, respond, [has_journal](const ViewCopy& copy) {
            return net::json_response(
                api::to_json(api::inventory_of(copy.view, *copy.settings, has_journal)));
          });
        });
    context.routes().post(
        "/v1/check", [this, &context](net::Request& http, const net::Responder& respond) {
          CheckRequest request = take_check_request(http);
          if (const std::string header = owner_of(http); !header.empty()) {
            if (!request.owner.empty() && request.owner != header) {
              throw InputError("owner: X-Akash-Owner names another");
            }
            request.owner = header;
          }
          if (!request.owner.empty()) {
            request.owner_has = context.live_cluster().cluster().owner_has(request.owner);
          }
          checks_.answer({}, respond, [&context, check = std::move(request)](const ViewCopy& copy) {
            return answer_check(check, copy, context);
          });
        });
    context.routes().get("/v1/capacity", [this](net::Request&, const net::Responder& respond) {
      reports_.answer({}, respond, answer_capacity);
    });
  }

 private:
  ViewWorker checks_;
  ViewWorker reports_;
};

}  // namespace

std::unique_ptr<Feature> start_view_routes(Context& context) {
  return std::make_unique<ViewRoutes>(context);
}

}  // namespace bidgate::daemon
