// POST /v1/bid, which the hook calls for each order.

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "access.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/api/decision.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/quick_order.h"
#include "bidgate/daemon/view_worker.h"
#include "bidgate/text/strings.h"
#include "waiting_room.h"

namespace bidgate::daemon {
namespace {

// Parsing this much takes about as long as deciding a small order on a large cluster.
constexpr std::size_t kMostBytesParsedAtOnce = 8192;

struct Asked {
  net::Responder respond;
  bool one_line = false;
  Time received;
  MayWait may_wait;
  Duration patience{};  // For what is awaited.
  Order order;
  std::string unparsed;  // A large order's JSON, until the worker has read it.
};

// Many HTTP libraries accept both by default, and their users expect JSON.
bool wants_one_line(const net::Request& request) {
  const std::string accept = text::lower(request.headers.get("Accept"));
  return accept.find("text/plain") < accept.find("application/json");
}

// How long an order may wait, so that even a "no answer" arrives before its hook gives up.
Duration patience_of(const net::Request& request) {
  using Seconds = std::chrono::duration<double>;
  constexpr double kUnsaid = 4;  // What a hook that sends no header waits.
  constexpr double kMost = 8;    // The provider allows 10 s, and a fallback needs some of them.
  const std::string_view said = request.headers.get("X-Hook-Timeout");
  double seconds = 0;
  std::from_chars(said.data(), said.data() + said.size(), seconds);
  seconds = seconds > 0 ? std::min(seconds, kMost) : kUnsaid;
  return std::chrono::floor<Duration>(Seconds(seconds * 7 / 8));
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
        worker_("slow orders", context.loop(), context.loop(), context.live_cluster()),
        waiting_room_(context) {
    context.metrics().counter("bidgate_unanswered_orders_total",
                              "Orders that got a 503 in place of a decision, as after a start.",
                              [this] { return static_cast<double>(unanswered_); });
    context.routes().post("/v1/bid", [this](net::Request& request, const net::Responder& respond) {
      Asked asked{respond, wants_one_line(request), context_.now()};
      const bool large = request.body.size() > kMostBytesParsedAtOnce;
      if (!large) asked.order = parse_order_quickly(request.body);
      asked.order.owner = owner_of(request);
      // JSON with no owner is a question about the present, and loses no order by being answered.
      asked.may_wait = {.for_status = bool(context_.wait_for_status()),
                        .for_awaited = asked.one_line || !asked.order.owner.empty()};
      asked.patience = patience_of(request);
      if (!large) return decide(std::move(asked));
      asked.unparsed = std::move(request.body);
      rehearse(std::move(asked));
    });
  }

 private:
  // The hook takes a 503 as it does an outage: it runs its fallback, if it has one.
  net::Response no_answer(const std::string& why) {
    ++unanswered_;
    log::warn("an order got no answer: {}", why);
    return net::retry_later(503, why);
  }

  // Every order is decided here. It responds, unless it says why not.
  std::optional<Delay> try_to_answer(const Asked& asked,
                                     const std::optional<Rehearsal>& rehearsal) {
    LiveCluster& live_cluster = context_.live_cluster();
    std::optional<Delay> delay;
    auto response = net::answer_or_problem([&]() -> std::optional<net::Response> {
      if (!asked.order.owner.empty() && asked.respond.client_has_left()) return given_up();
      const std::string why_silent = context_.why_silent();
      const auto bid = live_cluster.bid(asked.order, asked.received, asked.may_wait, rehearsal,
                                        why_silent.empty());
      if (const auto* made = std::get_if<cluster::Bid>(&bid)) {
        has_held_ = has_held_ || made->hold != 0;
        return answer(live_cluster, asked, *made);
      }
      if (std::get<Delay>(bid) == Delay::OutOfTurn) return no_answer(why_silent);
      delay = std::get<Delay>(bid);
      return std::nullopt;
    });
    if (response) asked.respond(std::move(*response));
    return delay;
  }

  void decide(Asked asked, const std::optional<Rehearsal>& rehearsal = {}) {
    // A reload may have taken the status away while the order was rehearsed.
    asked.may_wait.for_status = asked.may_wait.for_status && context_.wait_for_status();
    const std::optional<Delay> delay = try_to_answer(asked, rehearsal);
    if (delay == Delay::Slow) {
      rehearse(std::move(asked));
    } else if (delay == Delay::Early || (delay == Delay::HeldOut && holds_are_unchecked(asked))) {
      wait_for_awaited(std::move(asked));
    } else if (delay == Delay::HeldOut) {
      wait_for_status(std::move(asked));
    }
  }

  // Whether they are all from before the start, and no status has yet said which were lost.
  bool holds_are_unchecked(const Asked& asked) {
    return asked.may_wait.for_awaited && !has_held_ &&
           context_.live_cluster().awaited().contains(kStatusSource);
  }

  void wait_for_awaited(Asked asked) {
    const auto early = std::make_shared<Asked>(std::move(asked));
    const Awaited& awaited = context_.live_cluster().awaited();
    const auto code = awaited.contains(kClusterSource) ? policy::ReasonCode::InventoryStale
                                                       : policy::ReasonCode::SourceStale;
    std::string why = fmt::format("{}: the first sync has not finished for {}", name_of(code),
                                  fmt::join(awaited, ", "));
    waiting_room_.add({.deadline = early->received + early->patience,
                       .has_left = [early] { return early->respond.client_has_left(); },
                       .try_again = [this, early] { decide(std::move(*early)); },
                       .give_up = [this, early, why] { early->respond(no_answer(why)); }});
  }

  // Most bids lose, so the holds in the way may be gone already. The provider knows.
  void wait_for_status(Asked asked) {
    const Resources totals =
        asked.order.owner.empty() ? Resources{} : reservation_totals(asked.order);
    context_.wait_for_status()(totals, [this, asked = std::move(asked)](bool may_wait) mutable {
      asked.may_wait.for_status = may_wait;
      const std::optional<Delay> delay = try_to_answer(asked, {});
      if (delay == Delay::Slow) {
        asked.may_wait.for_status = false;
        rehearse(std::move(asked));
      } else if (delay == Delay::Early) {
        wait_for_awaited(std::move(asked));
      }
      return delay != Delay::HeldOut;
    });
  }

  // Owners take turns, so one who sends many slow orders delays only their own.
  void rehearse(Asked asked) {
    const std::string owner = asked.order.owner;
    const net::Responder respond = asked.respond;
    auto work = [this, slow = std::make_shared<Asked>(std::move(asked)), owner,
                 awaited = context_.live_cluster().awaited(),
                 request =
                     context_.live_cluster().cluster().request_of(owner)](const ViewCopy& copy) {
      if (!slow->unparsed.empty())
        slow->order = akash::parse_order(std::exchange(slow->unparsed, {}));
      slow->order.owner = owner;
      context_.loop().post(
          [this, slow, awaited, rehearsal = std::optional(Rehearsal(slow->order, copy, request))] {
            // It may have been refused for lack of what has come since.
            const bool outdated = awaited != context_.live_cluster().awaited();
            decide(std::move(*slow), outdated ? std::nullopt : rehearsal);
          });
      return std::nullopt;
    };
    worker_.answer(owner, respond, std::move(work), "too many large orders are waiting");
  }

  Context& context_;
  bool has_held_ = false;
  std::uint64_t unanswered_ = 0;
  ViewWorker worker_;
  WaitingRoom waiting_room_;
};

}  // namespace

std::unique_ptr<Feature> start_bid_route(Context& context) {
  return std::make_unique<BidRoute>(context);
}

}  // namespace bidgate::daemon
