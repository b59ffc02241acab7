#include "node.h"

#include <fmt/core.h>

#include <charconv>

#include "bidgate/model/input_error.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::akash {
namespace {

constexpr std::size_t kMaxNetworkBytes = 64;

std::int64_t height_in(const text::Field& field) {
  return field.integer(0, kMaxHeight);
}

// A node with no first block gives Go's zero time.
Time time_or_epoch(const text::Field& field) try {
  return field.parse(text::parse_time);
} catch (const InputError&) {
  return {};
}

}  // namespace

RpcError error_from_words(std::string_view words) {
  using enum RpcError::Kind;
  const auto says = [&](std::string_view part) { return words.find(part) != words.npos; };
  if (says("must be less than or equal to")) {
    return {NotYet, "the RPC node does not have the block yet"};
  }
  if (says("could not find results for height")) {
    return {NotRun, "the RPC node has no results for the block"};
  }
  if (constexpr std::string_view kLowest = "lowest height is "; says(kLowest)) {
    std::int64_t lowest = 0;
    std::from_chars(words.data() + words.find(kLowest) + kLowest.size(),
                    words.data() + words.size(), lowest);
    return {Pruned, "the RPC node no longer has the block",
            lowest > 0 && lowest <= kMaxHeight ? lowest : 0};
  }
  if (says("not persisting")) {
    return {NoResults, "the RPC node keeps no block results: it has discard_abci_responses on"};
  }
  return {Other, "the RPC node answered with an error"};
}

text::Value parse_answer(std::string_view body) {
  text::Value answer = text::parse_json(body, {.max_bytes = kMaxAnswerBytes});
  if (const text::Value* error = answer.find("error"); error != nullptr && !error->is_null()) {
    std::string words;
    for (const text::Member& member : error->members) words += member.value.text + '\n';
    throw error_from_words(words);
  }
  return answer;
}

std::string status_request() {
  return "/status";
}

NodeStatus parse_node_status(std::string_view body) {
  const text::Value answer = parse_answer(body);
  const text::Field result = text::Field(answer)["result"];
  const text::Field network = result["node_info"]["network"];
  const text::Field sync = result["sync_info"];
  const text::Field earliest = sync["earliest_block_height"];
  if (network.string().empty()) network.fail("is empty");
  return {.network = text::printable(network.string(), kMaxNetworkBytes),
          .earliest_height = earliest ? height_in(earliest) : 0,
          .latest_height = height_in(sync["latest_block_height"]),
          .latest_time = sync["latest_block_time"].parse(text::parse_time),
          .catching_up = sync["catching_up"] && sync["catching_up"].boolean(),
          .earliest_time = time_or_epoch(sync["earliest_block_time"])};
}

std::string header_request(std::int64_t height) {
  return fmt::format("/header?height={}", height);
}

Time parse_block_time(std::string_view body) {
  const text::Value answer = parse_answer(body);
  return text::Field(answer)["result"]["header"]["time"].parse(text::parse_time);
}

}  // namespace bidgate::akash
