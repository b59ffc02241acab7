// POST /v1/bid, which the hook calls for each order.

#include <set>

#include "access.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/api/decision.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/quick_order.h"
#include "bidgate/daemon/view_worker.h"
#include "bidgate/text/strings.h"

namespace bidgate::daemon {
namespace {

// Parsing this much takes about as long as deciding a small order on a large cluster.
constexpr std::size_t kMostBytesParsedAtOnce = 8192;

struct Asked {
  net::Responder respond;
  bool one_line = false;
  Time received;
  bool may_wait = false;  // For the provider's status.
  Order order;
  std::string unparsed;  // A large order's JSON, until the worker has read it.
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
  net::Response response =
      net::text_response("decline " + describe(api::reasons_of(decision.reasons)) + '\n');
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
  return net::json_response(
      api::to_json(api::decision_of(asked.order, bid.decision, &live_cluster.view())) + '\n');
}

// The provider has heard no price from that hook, so no room may be held for one.
net::Response given_up() {
  log::warn("an order was not decided, since its hook had stopped waiting");
  return net::problem(408, "the client closed its side of the connection before the answer");
}

class BidRoute final : public Feature {
 public:
  explicit BidRoute(Context& context)
      : context_(context),
        worker_("slow orders", context.loop(), context.loop(), context.live_cluster()) {
    context.routes().post("/v1/bid", [this](net::Request& request, const net::Responder& respond) {
      Asked asked{respond, wants_one_line(request), context_.now(),
                  bool(context_.wait_for_status())};
      const bool large = request.body.size() > kMostBytesParsedAtOnce;
      if (!large) asked.order = parse_order_quickly(request.body);
      asked.order.owner = owner_of(request);
      if (!large) return decide(std::move(asked));
      asked.unparsed = std::move(request.body);
      rehearse(std::move(asked));
    });
  }

 private:
  // Responds, unless it says why not.
  std::optional<Delay> try_to_answer(const Asked& asked,
                                     const std::optional<Rehearsal>& rehearsal) {
    LiveCluster& live_cluster = context_.live_cluster();
    std::optional<Delay> delay;
    auto response = net::answer_or_problem([&]() -> std::optional<net::Response> {
      if (!asked.order.owner.empty() && asked.respond.client_has_left()) return given_up();
      const auto bid = live_cluster.bid(asked.order, asked.received, asked.may_wait, rehearsal);
      if (const auto* made = std::get_if<cluster::Bid>(&bid))
        return answer(live_cluster, asked, *made);
      delay = std::get<Delay>(bid);
      return std::nullopt;
    });
    if (response) asked.respond(std::move(*response));
    return delay;
  }

  void decide(Asked asked, const std::optional<Rehearsal>& rehearsal = {}) {
    // A reload may have taken the status away while the order was rehearsed.
    asked.may_wait = asked.may_wait && context_.wait_for_status();
    const std::optional<Delay> delay = try_to_answer(asked, rehearsal);
    if (delay == Delay::Slow) {
      rehearse(std::move(asked));
    } else if (delay == Delay::HeldOut) {
      wait_for_status(std::move(asked));
    }
  }

  // Most bids lose, so the holds in the way may be gone already. The provider knows.
  void wait_for_status(Asked asked) {
    const Resources totals =
        asked.order.owner.empty() ? Resources{} : reservation_totals(asked.order);
    context_.wait_for_status()(totals, [this, asked = std::move(asked)](bool may_wait) mutable {
      asked.may_wait = may_wait;
      const std::optional<Delay> delay = try_to_answer(asked, {});
      if (delay == Delay::Slow) {
        asked.may_wait = false;
        rehearse(std::move(asked));
      }
      return delay != Delay::HeldOut;
    });
  }

  // Owners take turns, so one who sends many slow orders delays only their own.
  void rehearse(Asked asked) {
    const std::string owner = asked.order.owner;
    const net::Responder respond = asked.respond;
    auto work = [this, slow = std::make_shared<Asked>(std::move(asked)), owner,
                 request =
                     context_.live_cluster().cluster().request_of(owner)](const ViewCopy& copy) {
      if (!slow->unparsed.empty())
        slow->order = akash::parse_order(std::exchange(slow->unparsed, {}));
      slow->order.owner = owner;
      context_.loop().post(
          [this, slow, rehearsal = std::optional(Rehearsal(slow->order, copy, request))] {
            decide(std::move(*slow), rehearsal);
          });
      return std::nullopt;
    };
    worker_.answer(owner, respond, std::move(work), "too many large orders are waiting");
  }

  Context& context_;
  ViewWorker worker_;
};

}  // namespace

std::unique_ptr<Feature> start_bid_route(Context& context) {
  return std::make_unique<BidRoute>(context);
}

}  // namespace bidgate::daemon
