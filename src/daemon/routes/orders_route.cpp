// GET /v1/orders. It has a thread of its own, so that no slow report holds it up.

#include "bidgate/config/config.h"
#include "bidgate/net/threads.h"
#include "bidgate/reports/why.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxWaitingQuestions = 64;

// One request, as it passes from thread to thread.
struct OrderInquiry {
  reports::OrderQuestion question;
  std::shared_ptr<const policy::Settings> settings;
  std::string lag;
  net::Responder respond;

  // `problem` is that of a look-up.
  void answer(api::ChainOrders report, const std::string& problem = "") const {
    if (!lag.empty()) report.lag = lag;
    if (!problem.empty()) report.lag = problem;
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
      const text::Value asked = parameters_in(request.query, {"dseq", "owner", "gseq", "oseq"});
      const OrderInquiry inquiry{reports::question_in(asked), context_.config().settings, chain.lag,
                                 respond};
      if (!worker_.submit([this, inquiry, store = chain.stories] { search(*store, inquiry); })) {
        respond(net::retry_later(503, "too many reports are waiting"));
      }
    });
  }

 private:
  void search(const journal::StoryStore& store, const OrderInquiry& inquiry) try {
    api::ChainOrders report =
        reports::report_orders(store, inquiry.question, context_.clock().now(), *inquiry.settings);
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
      inquiry.answer(std::move(report), problem);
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
