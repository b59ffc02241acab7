// GET /v1/orders. It has a thread of its own, so that no slow report holds it up.

#include <charconv>

#include "bidgate/akash/order_json.h"
#include "bidgate/config/config.h"
#include "bidgate/net/threads.h"
#include "bidgate/reports/why.h"
#include "bidgate/text/strings.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxWaitingQuestions = 64;

template <typename Number>
Number parse_sequence(std::string_view digits) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc() && end == digits.data() + digits.size()) return number;
  throw InputError(fmt::format("must be a whole number up to {}, not {}",
                               std::numeric_limits<Number>::max(), text::in_quotes(digits)));
}

reports::OrderQuestion parse_question(std::string_view query) {
  const text::Value parameters = parameters_in(query, {"dseq", "owner", "gseq", "oseq"});
  const text::Field root(parameters);
  reports::OrderQuestion question{root["dseq"].parse(parse_sequence<std::uint64_t>),
                                  text::normal_address(root["owner"].string_or(""))};
  if (question.owner.size() > akash::kMaxNameBytes)
    root["owner"].fail("is too long for an address");
  if (const auto gseq = root["gseq"]) question.gseq = gseq.parse(parse_sequence<std::uint32_t>);
  if (const auto oseq = root["oseq"]) question.oseq = oseq.parse(parse_sequence<std::uint32_t>);
  return question;
}

// One request, as it passes from thread to thread.
struct OrderInquiry {
  reports::OrderQuestion question;
  std::shared_ptr<const policy::Settings> settings;
  std::string lag;
  net::Responder respond;

  void answer(api::ChainOrders report) const {
    if (!lag.empty()) report.lag = lag;
    respond(net::json_response(api::to_json(report) + '\n'));
  }
};

class OrdersRoute final : public Feature {
 public:
  explicit OrdersRoute(Context& context) : context_(context) {
    context.routes().get("/v1/orders", [this](const net::Request& request,
                                              const net::Responder& respond) {
      const ChainView chain = context_.chain();
      if (!chain.stories) return respond(no_chain(context_));
      const OrderInquiry inquiry{parse_question(request.query), context_.config().settings,
                                 chain.lag, respond};
      if (!worker_.submit([this, inquiry, store = chain.stories] { search(*store, inquiry); })) {
        respond(net::retry_later(503, "too many reports are waiting"));
      }
    });
  }

 private:
  void search(const journal::StoryStore& store, const OrderInquiry& inquiry) try {
    api::ChainOrders report = reports::report_orders(store, inquiry.question, *inquiry.settings);
    if (!report.orders.empty() || inquiry.question.owner.empty()) {
      return inquiry.answer(std::move(report));
    }
    context_.loop().post([this, inquiry, report] { look_up(inquiry, report); });
  } catch (const std::exception& error) {
    inquiry.respond(net::problem(503, error.what()));
  }

  void look_up(const OrderInquiry& inquiry, const api::ChainOrders& none) {
    const ChainView chain = context_.chain();
    if (!chain.look_up) return inquiry.answer(none);
    const auto done = [inquiry, none](const std::vector<OrderStory>& found,
                                      const std::string& problem) {
      api::ChainOrders report =
          reports::report_looked_up(found, inquiry.question, *inquiry.settings);
      if (report.orders.empty()) {
        report = none;
        if (problem.empty()) report.notes.emplace_back("The RPC node gave no such order either.");
      }
      if (!problem.empty()) report.notes.push_back("Asking the RPC node failed: " + problem);
      inquiry.answer(std::move(report));
    };
    chain.look_up(inquiry.question.owner, inquiry.question.dseq, done);
  }

  Context& context_;
  net::Worker worker_{"orders", kMaxWaitingQuestions};
};

}  // namespace

std::unique_ptr<Feature> start_orders_route(Context& context) {
  return std::make_unique<OrdersRoute>(context);
}

}  // namespace bidgate::daemon
