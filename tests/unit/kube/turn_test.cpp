#include "bidgate/kube/turn.h"

#include "support/catch.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;

Move move_of(bool standby, const Turn& turn, Duration unchanged_for,
             Duration in_touch_for = Duration::max()) {
  return next_move(turn, {"me", standby, 40s, unchanged_for, in_touch_for});
}

TEST_CASE("a turn is taken only once its holder has been silent for all of it") {
  const Turn held{.holder = "other", .lasts = 80s};
  for (const bool standby : {false, true}) {
    CHECK(move_of(standby, held, 79s) == Move::Wait);
    CHECK(move_of(standby, held, 80s) == Move::Take);
  }
}

TEST_CASE("after an outage of the API server, the holder gets time to renew") {
  const Turn held{.holder = "other", .lasts = 40s};
  CHECK(move_of(true, held, 1h, 9s) == Move::Wait);
  CHECK(move_of(true, held, 1h, 10s) == Move::Take);
}

TEST_CASE("a free turn is the main copy's at once, and a standby's only if that stays away") {
  CHECK(move_of(false, {}, 0s) == Move::Take);
  CHECK(move_of(true, {}, 19s) == Move::Wait);
  CHECK(move_of(true, {}, 20s) == Move::Take);
}

TEST_CASE("a copy that crashed takes its own turn up again") {
  CHECK(move_of(false, {.holder = "me", .lasts = 40s}, 0s) == Move::Take);
}

TEST_CASE("only the main copy asks a standby for the turn, and only once") {
  Turn held{.holder = "other", .lasts = 40s, .stand_in = StandIn{}};
  CHECK(move_of(false, held, 0s) == Move::AskBack);
  CHECK(move_of(true, held, 0s) == Move::Wait);
  held.wanted_back = true;
  CHECK(move_of(false, held, 0s) == Move::Wait);
}

TEST_CASE("a turn reads back as it was written, and never as shorter") {
  const Time time(1'800'000'000'123ms);
  Turn turn{"7", "a \"copy\"", time, 40s, StandIn{time - 1h, 12}, true, std::string("\0\xff", 2)};
  CHECK(parse_turn(turn_patch(turn)) == turn);
  turn = {.version = "8", .renewed = time, .lasts = 1500ms};
  const Turn read = parse_turn(turn_patch(turn));
  turn.lasts = 2s;
  CHECK(read == turn);
}

}  // namespace
}  // namespace bidgate::kube
