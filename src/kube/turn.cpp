#include "bidgate/kube/turn.h"

#include "bidgate/text/base64.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::kube {
namespace {

constexpr std::string_view kStandInSince = "bidgate/stand-in-since";
constexpr std::string_view kStandInOrders = "bidgate/stand-in-orders";
constexpr std::string_view kWantedBack = "bidgate/wanted-back";
constexpr std::string_view kSavedState = "bidgate/state";

constexpr std::int64_t kLongestTurnSeconds = 3600;

}  // namespace

Turn parse_turn(std::string_view json) {
  const text::Value root = text::parse_json(json);
  const text::Field metadata = text::Field(root)["metadata"];
  const text::Field notes = metadata["annotations"];
  const text::Field spec = text::Field(root)["spec"];
  Turn turn{.version = metadata["resourceVersion"].string(),
            .holder = spec["holderIdentity"].string_or(""),
            .wanted_back = bool(notes[kWantedBack]),
            .state = text::base64_decode(notes[kSavedState].string_or(""))};
  if (const text::Field time = spec["renewTime"]) turn.renewed = time.parse(text::parse_time);
  if (const text::Field lasts = spec["leaseDurationSeconds"]) {
    turn.lasts = std::chrono::seconds(lasts.integer(1, kLongestTurnSeconds));
  }
  if (const text::Field since = notes[kStandInSince]) {
    turn.stand_in = {since.parse(text::parse_time), notes[kStandInOrders].integer()};
  }
  return turn;
}

std::string turn_patch(const Turn& turn) {
  text::JsonWriter json;
  const auto put = [&json](std::string_view key, const std::string& value) {
    value.empty() ? json.key(key).null() : json.member(key, value);
  };
  json.begin_object().begin_object("metadata").member("resourceVersion", turn.version);
  json.begin_object("annotations");
  put(kStandInSince, turn.stand_in ? text::format_time(turn.stand_in->since) : "");
  put(kStandInOrders, turn.stand_in ? std::to_string(turn.stand_in->orders) : "");
  put(kWantedBack, turn.wanted_back ? "true" : "");
  put(kSavedState, text::base64_encode(turn.state));
  json.end_object().end_object().begin_object("spec");
  put("holderIdentity", turn.holder);
  // The API server takes exactly six decimals.
  std::string renewed = text::format_time(turn.renewed);
  put("renewTime", renewed.insert(renewed.size() - 1, "000"));
  // A Lease may lack this, but may not say 0.
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(turn.lasts).count();
  if (seconds > 0) json.member("leaseDurationSeconds", seconds);
  return json.end_object().end_object().take();
}

Move next_move(const Turn& turn, const Candidate& candidate) {
  // A pod runs one process, so the one that had this name has ended.
  if (turn.holder == candidate.name) return Move::Take;
  if (turn.holder.empty()) {
    // The main copy is mostly just restarting, and its journal would lack the standby's orders.
    const bool its_due = candidate.unchanged_for >= candidate.takeover_after / 2;
    return !candidate.standby || its_due ? Move::Take : Move::Wait;
  }
  const Duration lasts = turn.lasts > Duration::zero() ? turn.lasts : candidate.takeover_after;
  if (candidate.unchanged_for >= lasts && candidate.in_touch_for >= 2 * renewal_period(lasts)) {
    return Move::Take;
  }
  return !candidate.standby && turn.stand_in && !turn.wanted_back ? Move::AskBack : Move::Wait;
}

}  // namespace bidgate::kube
