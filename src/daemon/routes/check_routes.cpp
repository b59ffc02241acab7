// POST /v1/check and GET /v1/capacity on the main listener.

#include "answers.h"
#include "bidgate/api/decision_json.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_check_routes(Context& context) {
  context.routes().post("/v1/check", [&context](net::Request& http, const net::Responder& respond) {
    CheckRequest request = take_check_request(http);
    request.owner = api::owner_of(http);
    if (!request.owner.empty())
      request.owner_has = context.live_cluster().cluster().owner_has(request.owner);
    context.answer_from_view(respond, [&context, check = std::move(request)](const ViewCopy& copy) {
      return answer_check(check, copy, context);
    });
  });
  context.routes().get("/v1/capacity", [&context](net::Request&, const net::Responder& respond) {
    context.answer_from_view(respond, answer_capacity);
  });
  return nullptr;
}

}  // namespace bidgate::daemon
