// POST /v1/bid, which the hook calls for each order.

#include <set>

#include "bidgate/api/decision_json.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/quick_order.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

struct Asked {
  Order order;
  bool one_line = false;
  Time received;
};

// Many HTTP libraries accept both by default, and their users expect JSON.
bool wants_one_line(const net::Request& request) {
  const std::string accept = text::lower(request.headers.get("Accept"));
  return accept.find("text/plain") < accept.find("application/json");
}

net::Response one_line(const Order& order, const policy::Decision& decision) {
  if (decision.bid) {
    return net::text_response("bid " + decision.price->per_block.fixed(order.price_precision) +
                              '\n');
  }
  net::Response response = net::text_response("decline " + api::describe_reasons(decision) + '\n');
  // For callers that may not see the figures. The hook cannot safely cut them out of the line.
  std::string codes;
  std::set<policy::ReasonCode> named;
  for (const policy::Reason& reason : decision.reasons) {
    if (!named.insert(reason.code).second) continue;
    codes.append(codes.empty() ? "" : " ").append(policy::name_of(reason.code));
  }
  response.headers.add("X-Decline-Codes", std::move(codes));
  return response;
}

net::Response answer(LiveCluster& live_cluster, const Asked& asked, const cluster::Bid& bid) {
  if (asked.one_line) return one_line(asked.order, bid.decision);
  text::JsonWriter json;
  api::write_decision(json.begin_object(), asked.order, bid.decision, &live_cluster.view());
  return net::json_response(json.end_object().take() + '\n');
}

// The provider has heard no price from that hook, so no room may be held for one.
net::Response given_up() {
  log::warn("an order was not decided, since its hook had stopped waiting");
  return net::problem(408, "the client closed its side of the connection before the answer");
}

void handle_bid(Context& context, const net::Request& request, const net::Responder& respond) {
  const Time received = context.now();
  Asked asked{parse_order_quickly(request.body), wants_one_line(request), received};
  asked.order.owner = api::owner_of(request);

  if (!asked.order.owner.empty() && respond.client_has_left()) return respond(given_up());

  LiveCluster& live_cluster = context.live_cluster();
  const WaitForStatus& wait_for_status = context.wait_for_status();
  if (!wait_for_status) {
    return respond(answer(live_cluster, asked, live_cluster.bid(asked.order, received)));
  }
  if (const auto bid = live_cluster.bid_unless_held_out(asked.order, received)) {
    return respond(answer(live_cluster, asked, *bid));
  }

  // Most bids lose, so the holds in the way may be gone already. The provider knows.
  const Resources totals =
      asked.order.owner.empty() ? Resources{} : reservation_totals(asked.order);
  wait_for_status(totals, [&live_cluster, asked = std::move(asked), respond](bool may_wait) {
    bool waits = false;
    net::Response response = net::answer_or_problem([&] {
      if (!asked.order.owner.empty() && respond.client_has_left()) return given_up();
      const auto bid = may_wait ? live_cluster.bid_unless_held_out(asked.order, asked.received)
                                : live_cluster.bid(asked.order, asked.received);
      waits = !bid;
      return waits ? net::Response{} : answer(live_cluster, asked, *bid);
    });
    if (!waits) respond(std::move(response));
    return !waits;
  });
}

}  // namespace

std::unique_ptr<Feature> start_bid_route(Context& context) {
  context.routes().post("/v1/bid",
                        [&context](const net::Request& request, const net::Responder& respond) {
                          handle_bid(context, request, respond);
                        });
  return nullptr;
}

}  // namespace bidgate::daemon
