// Which card an order gets when it leaves that open.

#include "answers.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

struct TwoCards {
  TwoCards() { settings.pricing.gpu = {{"a100", Decimal{950}}, {"a100.80Gi", Decimal{1400}}}; }

  policy::Decision at_most_2500(const Service& service) const {
    Order order = order_of({service});
    order.max_price = Decimal{2500};
    return decide(order, view, settings);
  }

  ClusterView view = view_of({gpu_node("cheap", 96, 8, card("a100", "40Gi")),
                              gpu_node("dear", 200, 4, card("a100", "80Gi"))});
  Settings settings = with_gpu_reserve(8);
};

}  // namespace

TEST_CASE_METHOD(TwoCards, "An open card is the cheapest that can take the order") {
  settings.mode = GENERATE(policy::Mode::Enforce, policy::Mode::Observe);
  CHECK(verdict(at_most_2500(gpu_service(1, 8))) == "bid");
  CHECK(plan(gpu_service(1, 8), view, settings) == "cheap x1;");
  CHECK(plan(gpu_service(1, 8, 10), view, settings) == "cheap x8;dear x2;");
  CHECK(plan(gpu_service(1, 8, 1, card("a100", "80Gi")), view, settings) == "dear x1;");

  view.nodes[0].used.gpus = 8;
  CHECK(verdict(at_most_2500(gpu_service(1, 8))) == "price_too_low");
}

TEST_CASE_METHOD(TwoCards, "A rule that keeps an order off the cheap card is the reason given") {
  const Service hog = gpu_service(1, 64);
  CHECK(plan(hog, view, settings) == "dear x1;");
  CHECK(verdict(at_most_2500(hog)) == "strands_gpus");
  settings.mode = policy::Mode::Observe;
  CHECK(verdict(at_most_2500(hog)) == "bid strands_gpus");

  view.nodes[1].used.gpus = 4;
  CHECK(verdict(at_most_2500(hog)) == "bid strands_gpus");
}

}  // namespace bidgate::testing
