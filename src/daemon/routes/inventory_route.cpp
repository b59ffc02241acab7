// GET /v1/inventory.

#include "bidgate/api/inventory.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_inventory_route(Context& context) {
  context.routes().get("/v1/inventory", [&context](net::Request&, const net::Responder& respond) {
    const bool has_journal = context.config().journal.has_value();
    context.answer_from_view(respond, [has_journal](const ViewCopy& copy) {
      return net::json_response(
          api::to_json(api::inventory_of(copy.view, *copy.settings, has_journal)));
    });
  });
  return nullptr;
}

}  // namespace bidgate::daemon
