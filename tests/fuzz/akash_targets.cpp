#include <variant>

#include "bidgate/akash/chain_leases.h"
#include "bidgate/akash/chain_rpc.h"
#include "bidgate/akash/order_json.h"
#include "bidgate/akash/provider_status.h"
#include "bidgate/akash/sdl.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"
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

// The block, or the words of its refusal.
std::variant<akash::BlockResults, std::string> block_in_pieces(std::string_view input,
                                                               std::size_t size) try {
  akash::BlockResultsReader reader;
  for (std::size_t at = 0; at < input.size(); at += size) reader.read(input.substr(at, size));
  return reader.finish();
} catch (const akash::RpcError& error) {
  return error.what() + std::to_string(error.lowest_height);
} catch (const InputError&) {
  return "not an answer";
}

void judge_before_hook(const akash::Group& group) {
  const std::vector<akash::Attribute> ours{{"region", "us-west"},
                                           {"capabilities/storage/1/class", "beta3"},
                                           {"capabilities/gpu/vendor/amd/model/mi100", "true"}};
  // The tenant's text is also tried as the provider's, and as an auditor's.
  for (const auto& attributes : {ours, group.required}) {
    const auto causes =
        akash::refusals_before_hook(group, {attributes, {{"akash1one", attributes}}});
    require(causes.size() <= 16 && (group.valid() || !causes.empty()), "there are a few causes");
    for (const Cause& cause : causes) {
      const std::string words = cause.subject + cause.message;
      require(text::printable(words, 8000) == words, "a cause is short, printable text");
    }
  }
  if (!group.valid()) return;
  const Order order = akash::as_the_hook_gets(group, {2, 2, 101});
  const Order asked = must([&] { return akash::parse_order(akash::order_json(order)); });
  require(akash::is_call_for(asked, order), "an order matches its own hook call");
  decide_on(order);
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

void block_results(std::string_view input) {
  const auto whole = block_in_pieces(input, input.size());
  for (const std::size_t size : {std::size_t{1}, 2 + std::hash<std::string_view>()(input) % 61}) {
    require(block_in_pieces(input, size) == whole, "a block is the same however it is split");
  }
}

void node_answer(std::string_view input) try {
  if (const auto status = attempt([&] { return akash::parse_node_status(input); })) {
    require(text::printable(status->network) == status->network, "a network's name is printable");
  }
  attempt([&] { return akash::parse_block_time(input); });
  akash::parse_provider_answer(input);
} catch (const akash::RpcError& error) {
  require(error.lowest_height >= 0, "a height is never negative");
}

void chain_message(std::string_view input) {
  const std::string body =
      R"({"result":{"response":{"value":")" + text::base64_encode(input) + R"("}}})";
  attempt([&] { return akash::parse_bid_answer(body); });
  attempt([&] { return akash::parse_lease_answer(body, "akash1us"); });
  attempt([&] { return akash::parse_leases_answer(body, "akash1us"); });
  attempt([&] { return akash::parse_provider_answer(body); });
  attempt([&] { return akash::parse_audits_answer(body); });
  judge_before_hook(akash::parse_order_answer(body).group);
}

}  // namespace bidgate::fuzz
