#include "turn_keeper.h"

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/journal/packed_state.h"
#include "bidgate/kube/paths.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::daemon {
namespace {

using namespace std::chrono_literals;

// An object's annotations hold 256 KiB, and this is in base64.
constexpr std::size_t kMaxStateBytes = std::size_t{180} << 10;
// These keep etcd's share to 10 writes and 100 kB a second, and the state thread's to a thousandth.
constexpr Duration kLeastRest = 100ms;
constexpr Duration kRestPerByte = 10us;
constexpr Duration kRestPerHold = 1ms;

constexpr int kConflict = 409;

}  // namespace

TurnKeeper::TurnKeeper(Context& context, net::Task on_change)
    : context_(context),
      on_change_(std::move(on_change)),
      path_(kube::path_of("coordination.k8s.io/v1", "leases",
                          context.config().failover->lease->name_space,
                          context.config().failover->lease->name)),
      lasts_(context.config().failover->takeover_after),
      reachable_(context.copy().node.empty()),
      changed_(context.now()),
      timer_(context.loop()),
      api_("turn", context.loop(), context.config().cluster.kubeconfig) {
  context.live_cluster().observe(*this);
  context.health().add("failover", [this] { return health(); });
  step();
}

std::string TurnKeeper::why_silent() const {
  if (stage_ == Stage::Holding && context_.now() < bids_until_) return {};
  if (stage_ >= Stage::Leaving) return "this copy of bidgate is handing over";
  if (!error_.empty())
    return "cannot use failover.lease, so another copy may be bidding: " + error_;
  if (stage_ == Stage::Holding) return "failover.lease has not been renewed in time";
  if (!reachable_) return "this copy of bidgate is waiting for its node to be Ready";
  return "this copy of bidgate is waiting for its turn to bid";
}

void TurnKeeper::set_reachable(bool reachable) {
  if (std::exchange(reachable_, reachable) == reachable) return;
  if (timer_.pending()) step_after({});
  on_change_();
}

void TurnKeeper::give_up() {
  if (stage_ != Stage::Holding) return end();
  stage_ = Stage::Leaving;
  if (timer_.pending()) step_after({});
}

void TurnKeeper::end() {
  stage_ = Stage::Over;
  timer_.cancel();
  on_change_();
}

void TurnKeeper::decided(const Decided& decided) {
  ++orders_;
  if (decided.bid.hold != 0) save_soon();
}

void TurnKeeper::save_soon() {
  if (!std::exchange(unsaved_, true) && seen_is_current_ && timer_.pending()) step_after({});
}

void TurnKeeper::step_after(Duration pause) {
  if (stage_ == Stage::Holding) pause = std::max(pause, rested_ - context_.now());
  timer_.after(pause, [this] { step(); });
}

void TurnKeeper::step() {
  if (!std::exchange(seen_is_current_, false)) {
    api_.get(path_, [this](const net::Fetched& answer) { receive(answer, nullptr); });
  } else if (stage_ == Stage::Waiting) {
    wait(seen_);
  } else if (seen_.holder == context_.copy().id) {
    renew(seen_);
  } else {
    log::warn("the turn to bid has passed to another copy");
    end();
  }
}

void TurnKeeper::wait(kube::Turn turn) {
  const Time now = context_.now();
  const kube::Candidate candidate{context_.copy().id, context_.copy().standby, lasts_,
                                  now - changed_, failed_ ? now - *failed_ : Duration::max()};
  switch (reachable_ ? kube::next_move(turn, candidate) : kube::Move::Wait) {
    case kube::Move::Wait:
      return step_after(lasts_ / 20);
    case kube::Move::AskBack:
      turn.wanted_back = true;
      return write(std::move(turn), {}, [this] { step_after({}); });
    case kube::Move::Take:
      return take(std::move(turn));
  }
}

void TurnKeeper::take(kube::Turn turn) {
  const Time now = context_.now();
  const Handover handover{turn.state, turn.stand_in};
  orders_ = turn.stand_in ? turn.stand_in->orders : 0;
  turn.stand_in = context_.copy().standby ? turn.stand_in.value_or(kube::StandIn{now})
                                          : std::optional<kube::StandIn>();
  turn.holder = context_.copy().id;
  turn.wanted_back = false;
  turn.renewed = now;
  turn.lasts = lasts_;
  write(std::move(turn), {}, [this, handover, now] {
    stage_ = Stage::Holding;
    bids_until_ = now + lasts_ - kube::renewal_period(lasts_);
    context_.handover = handover;
    log::info("this copy has the turn to bid");
    step_after(kube::renewal_period(lasts_));
    on_change_();
  });
}

void TurnKeeper::renew(kube::Turn turn) {
  const Time now = context_.now();
  const bool leaving = stage_ == Stage::Leaving;
  cluster::SavedState state = context_.live_cluster().cluster().saved_state();
  unsaved_ = false;
  rested_ = now + std::min(kube::renewal_period(lasts_),
                           std::max({kLeastRest, kRestPerByte * std::ssize(turn.state),
                                     kRestPerHold * std::ssize(state.holds)}));
  if (leaving) turn.holder.clear();
  if (turn.stand_in) turn.stand_in->orders = orders_;
  turn.renewed = now;
  write(std::move(turn), std::move(state), [this, now, leaving] {
    if (leaving) return end();
    bids_until_ = now + lasts_ - kube::renewal_period(lasts_);
    step_after(unsaved_ || stage_ == Stage::Leaving ? Duration{} : kube::renewal_period(lasts_));
    if (should_leave()) on_change_();
  });
}

void TurnKeeper::write(kube::Turn turn, std::optional<cluster::SavedState> state,
                       net::Task written) {
  api_.merge_patch(
      path_,
      [turn = std::move(turn), state = std::move(state)]() mutable {
        if (state) turn.state = journal::pack_state(std::move(*state), kMaxStateBytes);
        return kube::turn_patch(turn);
      },
      [this, written = std::move(written)](const net::Fetched& answer) {
        receive(answer, written);
      });
}

void TurnKeeper::receive(const net::Fetched& answer, const net::Task& succeeded) {
  if (over()) return;
  // Someone else wrote first, so read it again.
  if (answer.response.status == kConflict) return step_after({});
  // As after an uninstall, when asking again would only delay the stop.
  if (stage_ == Stage::Leaving && answer.response.status / 100 == 4) return end();
  try {
    if (!answer.ok()) throw InputError(error_of(answer, "Lease"));
    kube::Turn turn = kube::parse_turn(answer.response.body);
    if (turn.holder != seen_.holder || turn.renewed != seen_.renewed) changed_ = context_.now();
    seen_ = std::move(turn);
  } catch (const InputError& error) {
    if (error_ != error.what()) log::warn("cannot use failover.lease: {}", error.what());
    error_ = error.what();
    failed_ = context_.now();
    return step_after(lasts_ / 20);
  }
  error_.clear();
  seen_is_current_ = true;
  succeeded ? succeeded() : step();
}

Finding TurnKeeper::health() const {
  if (const std::string why = why_silent(); !why.empty()) return Finding::fail(why);
  if (!error_.empty()) return Finding::warn("cannot renew failover.lease: " + error_);
  if (seen_.stand_in) {
    return Finding::warn(fmt::format(
        "a standby has stood in since {}. It has the open bids and the reserve, and lacks all "
        "earlier history, which is in the main copy's journal",
        text::format_time(seen_.stand_in->since)));
  }
  const std::optional<kube::StandIn>& gap = context_.handover.stand_in;
  if (!gap) return Finding::ok("this copy has the turn to bid");
  return Finding::ok(fmt::format(
      "this copy has the turn to bid. Its journal lacks what a standby answered from {}: {} orders",
      text::format_time(gap->since), gap->orders));
}

}  // namespace bidgate::daemon
