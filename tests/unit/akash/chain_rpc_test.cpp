#include "bidgate/akash/chain_rpc.h"

#include <fmt/format.h>

#include "bidgate/akash/chain_leases.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/timestamp.h"
#include "chain_bytes.h"
#include "support/catch.h"

namespace bidgate::akash {
namespace {

using Why = RpcError::Kind;

std::string answer_with(std::string_view base64, int code = 0) {
  return fmt::format(R"({{"result":{{"response":{{"code":{},"log":"secret","value":"{}"}}}}}})",
                     code, base64);
}

RpcError refusal_of(auto read, const std::string& body) {
  try {
    read(body);
  } catch (const RpcError& error) {
    CHECK_THAT(error.what(), !ContainsSubstring("secret"));
    return error;
  }
  throw std::logic_error("it was not refused");
}

BlockResults read_in_one(std::string_view body) {
  BlockResultsReader reader;
  reader.read(body);
  return reader.finish();
}

// For input that is too large to keep as encoded bytes.
std::string protobuf_field(int number, const std::string& bytes) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  std::size_t size = bytes.size();
  for (; size >= 0x80; size >>= 7) field += static_cast<char>(size | 0x80);
  return field + static_cast<char>(size) + bytes;
}

Group open_group(const std::string& bytes) {
  const std::string order = protobuf_field(1, "\x10\x01" + protobuf_field(3, bytes));
  return parse_order_answer(answer_with(text::base64_encode(order))).group;
}

TEST_CASE("queries are the bytes that Akash's library sends") {
  const OrderId id{"akash1tenant", {UINT64_MAX, 2, 3}};
  const auto request = [](std::string_view path, std::string_view hex) {
    return fmt::format("/abci_query?path=%22/akash.{}%22&data=0x{}", path, hex);
  };
  CHECK(order_request(id) == request("market.v1beta5.Query/Order", encoded::kOrderQueryHex));
  CHECK(bid_request(id, "akash1us") == request("market.v1beta5.Query/Bid", encoded::kBidQueryHex));
  CHECK(provider_request("akash1us") ==
        request("provider.v1beta4.Query/Provider", encoded::kProviderQueryHex));
  CHECK(audits_request("akash1us") ==
        request("audit.v1.Query/ProviderAttributes", encoded::kAuditsQueryHex));
  CHECK(lease_request(id, "akash1us") ==
        request("market.v1beta5.Query/Lease", encoded::kBidQueryHex));
  CHECK(leases_request(RunningState::Active, "") ==
        request("market.v1beta5.Query/Leases", encoded::kFirstPageQueryHex));
  CHECK(leases_request(RunningState::Reclaiming, {'\0', '\xff'}) ==
        request("market.v1beta5.Query/Leases", encoded::kLaterPageQueryHex));
}

TEST_CASE("a lease has paid what was withdrawn and its balance, and not what it owes") {
  const auto read = [](std::string_view bytes) {
    return parse_lease_answer(answer_with(bytes), "akash1us").leases.at(0);
  };
  CHECK(read(encoded::kLeaseOutOfFunds) == OwnLease{{"akash1tenant", {UINT64_MAX, 2, 3}},
                                                    {"uact", Decimal::parse("12.5")},
                                                    4200,
                                                    4281,
                                                    Decimal::parse("1000.75")});
  CHECK(!read(encoded::kLeasePaidInAkt).paid);
  CHECK_THROWS_WITH(read(encoded::kLeaseClosedBeforeItBegan), ContainsSubstring("impossible"));
  CHECK_THROWS_AS(read(""), InputError);
  CHECK_THROWS_AS(parse_lease_answer(answer_with(encoded::kLeaseOutOfFunds), "akash1rival"),
                  InputError);
}

TEST_CASE("a page of leases gives ours, whatever is in the others") {
  const LeasesAnswer page = parse_leases_answer(answer_with(encoded::kLeasePage), "akash1us");
  CHECK(page.leases == std::vector<OwnLease>{{{"akash1tenant", {UINT64_MAX, 2, 3}},
                                              {"uact", Decimal::parse("12.5")},
                                              4200,
                                              0,
                                              Decimal::parse("1000.75")}});
  CHECK(page.next_key == std::string{'\0', '\xff'});
  CHECK(parse_leases_answer(answer_with(""), "akash1us").next_key.empty());

  std::string too_many;
  for (int each = 0; each <= kLeasesPerPage; ++each) too_many += protobuf_field(1, "");
  const std::string long_key = protobuf_field(2, protobuf_field(1, std::string(3000, 'k')));
  for (const std::string& bytes : {too_many, long_key}) {
    CHECK_THROWS_AS(parse_leases_answer(answer_with(text::base64_encode(bytes)), "akash1us"),
                    InputError);
  }
}

TEST_CASE("a node that is catching up says so, and its network's name stays text") {
  const NodeStatus status = parse_node_status(R"({"result":{"node_info":{"network":"net\u001b"},
      "sync_info":{"earliest_block_height":"5","latest_block_height":"90","catching_up":true,
      "latest_block_time":"2026-03-01T12:00:00.123456789Z"}}})");
  CHECK(status.network == "net\\x1b");
  CHECK(status.earliest_height == 5);
  CHECK(status.latest_height == 90);
  CHECK(status.catching_up);
  CHECK(text::format_time(status.latest_time) == "2026-03-01T12:00:00.123Z");
}

TEST_CASE("a block's time is read from its header") {
  CHECK(parse_block_time(R"({"result":{"header":{"time":"1970-01-01T00:01:00Z"}}})") ==
        Time(std::chrono::minutes(1)));
}

TEST_CASE("a node that is behind, pruned or keeps no results is told apart by its words") {
  const auto [words, why, lowest] = GENERATE(table<std::string, Why, std::int64_t>({
      {"height 9 must be less than or equal to the current blockchain height 8", Why::NotYet, 0},
      {"could not find results for height #9", Why::NotRun, 0},
      {"height 9 is not available, lowest height is 700", Why::Pruned, 700},
      {"height 9 is not available, lowest height is 9223372036854775807", Why::Pruned, 0},
      {"node is not persisting finalize block responses", Why::NoResults, 0},
      {"secret", Why::Other, 0},
  }));
  const std::string body =
      fmt::format(R"({{"error":{{"code":-32603,"data":"{}","message":"Internal error"}}}})", words);
  for (const RpcError& error : {refusal_of(read_in_one, body), refusal_of(parse_block_time, body),
                                refusal_of(parse_order_answer, body)}) {
    CHECK(error.kind == why);
    CHECK(error.lowest_height == lowest);
  }
}

TEST_CASE("a proxy's own error is a refusal") {
  CHECK(refusal_of(read_in_one, R"({"error":"secret"})").kind == Why::Other);
  CHECK(refusal_of(parse_node_status, R"({"error":"secret"})").kind == Why::Other);
}

TEST_CASE("a server that is no RPC node gives no answer") {
  const std::string body =
      GENERATE("", "<html>", "null", "[]", "{}", R"({"result":{}})", R"({"result":7})");
  CHECK_THROWS_AS(read_in_one(body), InputError);
  CHECK_THROWS_AS(parse_node_status(body), InputError);
  CHECK_THROWS_AS(parse_block_time(body), InputError);
  CHECK_THROWS_AS(parse_audits_answer(body), InputError);
}

TEST_CASE("a node that was upgraded past our queries is told by the path that it lacks") {
  const RpcError error = refusal_of(parse_audits_answer, answer_with("", 6));
  CHECK(error.kind == Why::UnknownVersion);
  CHECK_THAT(error.what(), ContainsSubstring("/akash.audit.v1.Query/ProviderAttributes"));
}

TEST_CASE("a node that has not committed an order does not find it") {
  CHECK(refusal_of(parse_order_answer, answer_with("", 22)).kind == Why::NotFound);
  CHECK(refusal_of(parse_order_answer, answer_with("", 18)).kind == Why::Other);
}

TEST_CASE("a node that sends an empty, cut or unknown message gives no answer") {
  const std::string_view value =
      GENERATE(as<std::string_view>(), "", "!", encoded::kFullOrder.substr(0, 40));
  CHECK_THROWS_AS(parse_order_answer(answer_with(value)), InputError);
  CHECK_THROWS_AS(parse_bid_answer(answer_with(value)), InputError);
  CHECK_THROWS_AS(parse_provider_answer(answer_with(value)), InputError);
  CHECK_THROWS_WITH(parse_order_answer(answer_with(encoded::kUnknownState)),
                    ContainsSubstring("unknown state 9"));
}

TEST_CASE("a node that sends a huge record is refused before it is decoded") {
  const std::string audits =
      protobuf_field(1, protobuf_field(2, std::string(kMaxRecordBytes, 'a')));
  CHECK_THROWS_WITH(parse_audits_answer(answer_with(text::base64_encode(audits))),
                    ContainsSubstring("over 1 MiB"));
}

TEST_CASE("an order on the chain is read in the hook's terms") {
  const auto [state, group] = parse_order_answer(answer_with(encoded::kFullOrder));
  CHECK(state == OrderOnChain::State::Leased);
  REQUIRE(group.fault.empty());
  const Service first{.cpu_millis = 1500,
                      .memory_bytes = std::int64_t{4} << 30,
                      .volumes = {{"ephemeral", 1000}, {"beta3", 2000}},
                      .gpus = 2,
                      .cards = {{"nvidia", "a100", "80Gi", "sxm"}, {"amd"}},
                      .count = 3,
                      .endpoints = 5,
                      .ips = 2,
                      .architecture = "arm64",
                      .interconnect_group = "pair0"};
  CHECK(group.order == Order{.services = {first, {.cpu_millis = 100, .memory_bytes = 1 << 20}},
                             .max_price = Decimal::parse("37.500000000000000001")});
  CHECK(group.required == std::vector<Attribute>{{"region", "us-west"}});
  CHECK(group.all_of == std::vector<std::string>{"akash1all"});
  CHECK(group.any_of == std::vector<std::string>{"akash1one", "akash1two"});
  REQUIRE(group.wants.size() == 2);
  CHECK(group.wants[0].volumes.at(1) ==
        std::vector<Attribute>{{"class", "beta3"}, {"persistent", "true"}});
  CHECK(group.wants[0].gpu.at(1).key == "vendor/nvidia/model/A100/ram/80Gi/interface/sxm");
}

TEST_CASE("an order that bidgate cannot hold is the order's fault, and not the node's") {
  const auto [value, fault] = GENERATE(table<std::string_view, std::string>({
      {encoded::kPricePastDecimal, "10^20"},
      {encoded::kTotalPastDecimal, "10^20"},
      {encoded::kTwoDenominations, "several denominations"},
      {encoded::kHugeCpu, "too large"},
      {encoded::kNegativeMemory, "negative"},
      {encoded::kNoReplicas, "count"},
      {encoded::kNoServices, "from 1 to 1000 entries"},
      {encoded::kOddClass, R"("<b>\x1b" is not the name of a storage class)"},
  }));
  const Group group = parse_order_answer(answer_with(value)).group;
  CHECK_THAT(group.fault, ContainsSubstring(fault) && !ContainsSubstring("line 1"));
  CHECK(group.order.services.empty());
}

TEST_CASE("a huge order is the order's fault too") {
  CHECK(open_group(std::string(5 << 20, 'x')).fault == "it is larger than 256 KiB");
  std::string entries;
  for (std::size_t count = 0; count <= kMaxServices; ++count) entries += protobuf_field(3, "");
  CHECK(open_group(entries).fault == "it has more than 1000 services");
}

TEST_CASE("a bid names the card of each entry") {
  const BidOnChain bid = parse_bid_answer(answer_with(encoded::kWonBid));
  CHECK(bid.state == BidOnChain::State::Won);
  CHECK(bid.price == Coins{"uact", Decimal::parse("1234.5")});
  CHECK(bid.cards == std::vector<Card>{{}, {"nvidia", "h100", "80Gi"}});
}

TEST_CASE("a provider's attributes and audits are read, and it need not have been audited") {
  CHECK(parse_provider_answer(answer_with(encoded::kProvider)) ==
        std::vector<Attribute>{{"region", "eu"}, {"tier", "community"}});
  CHECK(parse_audits_answer(answer_with(encoded::kAudits)) ==
        std::vector<Audit>{{"akash1one", {{"region", "eu"}}}, {"akash1two", {}}});
  CHECK(parse_audits_answer(answer_with("", 22)).empty());
}

}  // namespace
}  // namespace bidgate::akash
