#include "bidgate/akash/order_json.h"
#include "bidgate/akash/provider_status.h"
#include "bidgate/akash/sdl.h"
#include "support/builders.h"
#include "targets.h"

namespace bidgate::fuzz {
namespace {

// No order that was accepted may overflow a decision.
void decide_on(const Order& order) {
  using namespace testing;
  policy::Settings settings = cautious_settings();
  settings.overcommit = {2, 2, 101};
  const policy::ClusterView view = view_of({cpu_node("cpu", 64), gpu_node("gpu", 96, 8)});
  must([&] { return decide(order, view, settings, {policy::Purpose::Check}); });
}

}  // namespace

void order(std::string_view input) {
  const Order parsed = akash::parse_order(input);
  const std::string written = akash::order_json(parsed);
  require(akash::order_json(must([&] { return akash::parse_order(written); })) == written,
          "an order reads back the same");
  decide_on(parsed);
}

void sdl(std::string_view input) {
  const akash::Sdl parsed = akash::parse_sdl(input);
  const akash::Sdl sent = must([&] { return akash::parse_sdl(akash::write_sdl(parsed.groups)); });
  require(sent.groups.size() == parsed.groups.size(), "every group is sent");
  for (std::size_t index = 0; index < parsed.groups.size(); ++index) {
    const Draft& draft = parsed.groups[index].draft;
    require(akash::order_json(sent.groups[index].draft.order) == akash::order_json(draft.order),
            "what is sent gives the same order");
    decide_on(order_for_hook(draft, {2, 2, 101}));
  }
}

void provider_status(std::string_view input) {
  require(attempt([&] { return akash::parse_free_ips(input); }).value_or(0) >= 0,
          "free IPs are never negative");
  akash::parse_provider_status(input);
}

}  // namespace bidgate::fuzz
