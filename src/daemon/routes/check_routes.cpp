// POST /v1/check and GET /v1/capacity on the main listener. Either can take seconds, so they have a
// worker of their own, and the inventory never waits behind them.

#include "access.h"
#include "answers.h"

namespace bidgate::daemon {
namespace {

class CheckRoutes final : public Feature {
 public:
  explicit CheckRoutes(Context& context)
      : worker_("checks", context.loop(), context.loop(), context.live_cluster()) {
    context.routes().post(
        "/v1/check", [this, &context](net::Request& http, const net::Responder& respond) {
          CheckRequest request = take_check_request(http);
          request.owner = owner_of(http);
          if (!request.owner.empty()) {
            request.owner_has = context.live_cluster().cluster().owner_has(request.owner);
          }
          worker_.answer({}, respond, [&context, check = std::move(request)](const ViewCopy& copy) {
            return answer_check(check, copy, context);
          });
        });
    context.routes().get("/v1/capacity", [this](net::Request&, const net::Responder& respond) {
      worker_.answer({}, respond, answer_capacity);
    });
  }

 private:
  ViewWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_check_routes(Context& context) {
  return std::make_unique<CheckRoutes>(context);
}

}  // namespace bidgate::daemon
