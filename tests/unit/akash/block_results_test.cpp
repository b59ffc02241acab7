#include <fmt/format.h>

#include "bidgate/akash/chain_rpc.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/json_writer.h"
#include "support/catch.h"

namespace bidgate::akash {
namespace {

using enum MarketEvent::Kind;

constexpr std::string_view kBidId =
    R"({"owner":"akash1a","dseq":"42","gseq":1,"oseq":2,"provider":"akash1b","bseq":0})";
constexpr std::string_view kBidPrice = R"({"denom":"uact","amount":"12.500000000000000000"})";

std::string json_string(std::string_view text) {
  return text::JsonWriter().value(text).take();
}

std::string event_json(std::string_view name, std::string_view id = kBidId,
                       std::string_view price = kBidPrice) {
  return fmt::format(
      R"({{"type":"akash.market.{}","attributes":[{{"key":"id","value":{},"index":true}},)"
      R"({{"key":"price","value":{}}},{{"key":"msg_index","value":"0"}}]}})",
      name, json_string(id), json_string(price));
}

std::string transaction(const std::vector<std::string>& events, int code = 0) {
  return fmt::format(R"({{"code":{},"events":[{}]}})", code, fmt::join(events, ","));
}

std::string block_json(const std::vector<std::string>& transactions) {
  return fmt::format(R"({{"result":{{"height":"7","txs_results":[{}]}}}})"
                     "\n",
                     fmt::join(transactions, ","));
}

BlockResults read_by(std::size_t size, std::string_view body) {
  BlockResultsReader reader;
  for (std::size_t at = 0; at < body.size(); at += size) reader.read(body.substr(at, size));
  return reader.finish();
}

// Every block in these tests must be the same however it arrives.
BlockResults read_block(std::string_view body) {
  BlockResults whole = read_by(body.size(), body);
  for (const std::size_t size : {1, 7, 100}) CHECK(read_by(size, body) == whole);
  return whole;
}

MarketEvent event_of(MarketEvent::Kind kind) {
  MarketEvent event{kind, {"akash1a", {42, 1, 2}}};
  if (kind != OrderCreated && kind != OrderClosed) event.provider = "akash1b";
  if (kind == BidCreated || kind == LeaseCreated) event.price = {"uact", Decimal::parse("12.5")};
  return event;
}

TEST_CASE("a block's market events are read in their order") {
  const std::string body = block_json(
      {transaction({event_json("v1.EventOrderCreated"), event_json("v1.EventBidCreated")}),
       transaction({event_json("v1.EventLeaseCreated"), event_json("v1.EventLeaseReclaimStarted"),
                    event_json("v1.EventLeaseClosed"), event_json("v1.EventBidClosed"),
                    event_json("v1.EventOrderClosed")})});
  CHECK(read_block(body) ==
        BlockResults{7,
                     {event_of(OrderCreated), event_of(BidCreated), event_of(LeaseCreated),
                      event_of(LeaseClosed), event_of(BidClosed), event_of(OrderClosed)}});
}

TEST_CASE("a failed transaction counts for nothing, wherever its code is") {
  const std::string closed = event_json("v1.EventBidClosed");
  const std::string body = block_json(
      {transaction({event_json("v1.EventOrderCreated")}), transaction({closed}, 11),
       fmt::format(R"({{"events":[{},{}],"code":5}})", closed, event_json("v9.EventBidClosed")),
       fmt::format(R"({{"events":[{}]}})", event_json("v1.EventOrderClosed"))});
  CHECK(read_block(body) == BlockResults{7, {event_of(OrderCreated), event_of(OrderClosed)}});
}

TEST_CASE("a node that sorts its keys backwards is read the same") {
  const std::string body = fmt::format(
      R"({{"result":{{"txs_results":[{{"events":[{{"attributes":[{{"value":{},"key":"id"}}],)"
      R"("type":"akash.market.v1.EventBidClosed"}}]}}],"height":"7"}},"error":null}})",
      json_string(kBidId));
  CHECK(read_block(body) == BlockResults{7, {event_of(BidClosed)}});
}

TEST_CASE("a node that sends null for a list has an empty one") {
  CHECK(read_block(R"({"result":{"height":"7","txs_results":null}})") == BlockResults{7});
  CHECK(read_block(block_json(
            {R"({"events":null})", "null", transaction({R"({"type":"tx","attributes":null})"})})) ==
        BlockResults{7});
}

TEST_CASE("only the market's events in transactions are read") {
  const std::string closed = event_json("v1.EventBidClosed");
  const std::string other = fmt::format(
      R"({{"attributes":[{{"key":"id","value":{}}}],"type":"wasm"}})", json_string(kBidId));
  const std::string body = fmt::format(
      R"({{"result":{{"height":"7","finalize_block_events":[{0}],"txs_results":[{{"log":"{1}",)"
      R"("more":{{"code":1,"events":[{0}]}},"events":[{2},{{"type":"akash.market.v1.EventBidClosed"}}]}}]}}}})",
      closed, std::string(10'000, '\xff'), other);
  CHECK(read_block(body) == BlockResults{.height = 7, .unreadable_events = 1});
}

TEST_CASE(
    "an event of another version, or one that cannot be read, is counted and costs no other") {
  const std::string bad = GENERATE(
      event_json("v2beta1.EventBidCreated"), event_json("v1beta5.EventNew"),
      event_json("v1.EventBidCreated", "{"), event_json("v1.EventBidCreated", "[]"),
      event_json("v1.EventBidCreated", R"({"owner":"a","dseq":"1","gseq":1,"oseq":1})"),
      event_json("v1.EventOrderClosed", R"({"owner":"a","dseq":"-1","gseq":1,"oseq":1})"),
      event_json("v1.EventOrderClosed", R"({"owner":"a","dseq":"1","gseq":4294967297,"oseq":1})"),
      event_json("v1.EventOrderClosed", R"({"owner":"a","dseq":"1","gseq":0,"oseq":1})"),
      event_json("v1.EventOrderClosed", fmt::format(R"({{"owner":"{:a>9000}"}})", "")),
      event_json("v1.EventBidCreated", kBidId, R"({"denom":"uact","amount":"1e20"})"),
      std::string(
          R"({"type":"akash.market.v1.EventBidClosed","attributes":[{"key":"id","value":{}},7]})"));
  const std::string good = event_json("v1.EventBidCreated");
  CHECK(read_block(block_json({transaction({good, bad, good})})) ==
        BlockResults{7, {event_of(BidCreated), event_of(BidCreated)}, 1});
}

TEST_CASE("an event's addresses are spelled as the hook's are, and its dseq has 64 bits") {
  const auto id =
      R"({"owner":"AKASH1A","dseq":"18446744073709551615","gseq":1,"oseq":1,"provider":"AKASH1B"})";
  CHECK(read_block(block_json({transaction({event_json("v1.EventBidClosed", id)})})).events ==
        std::vector<MarketEvent>{{BidClosed, {"akash1a", {UINT64_MAX, 1, 1}}, "akash1b"}});
}

TEST_CASE("a node that stops early, or goes on after the end, gives no block") {
  const std::string body = block_json({transaction({event_json("v1.EventBidClosed")})});
  for (std::size_t size = 0; size + 1 < body.size(); ++size) {
    CHECK_THROWS_AS(read_by(64, body.substr(0, size)), InputError);
  }
  CHECK_THROWS_AS(read_by(1, body + "{}"), InputError);
}

TEST_CASE("a node whose results have another shape does not seem to have an empty block") {
  const std::string result =
      GENERATE(R"("height":"x")", R"("height":"-7")", R"("height":"7","txs_results":{})",
               R"("height":"7","txs_results":[{"events":"none"}])",
               R"("height":"7","txs_results":[{"code":[]}])");
  CHECK_THROWS_AS(read_by(64, R"({"result":{)" + result + "}}"), InputError);
}

TEST_CASE("a node that nests without end is refused at once") {
  BlockResultsReader reader;
  CHECK_THROWS_AS(reader.read(R"({"log":)" + std::string(100, '[')), InputError);
}

}  // namespace
}  // namespace bidgate::akash
