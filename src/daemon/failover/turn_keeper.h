#pragma once

#include <optional>
#include <string>

#include "api_caller.h"
#include "bidgate/daemon/context.h"
#include "bidgate/kube/turn.h"

namespace bidgate::daemon {

// Waits for this copy's turn to bid, and keeps it, with the open bids, until another copy is due.
//
//   Waiting ──take──► Holding ──give_up()──► Leaving ──written──► Over
//                        └────────── another copy has it ──────────┘
class TurnKeeper final : private Observer {
 public:
  // `on_change` is called when one of the next three has changed.
  TurnKeeper(Context& context, net::Task on_change);

  bool waiting() const { return stage_ == Stage::Waiting; }
  bool should_leave() const { return !waiting() && (seen_.wanted_back || !reachable_); }
  bool over() const { return stage_ == Stage::Over; }

  // Why this copy may not bid now. Empty if it may.
  std::string why_silent() const;
  // A copy that no order can reach neither takes the turn nor keeps it.
  void set_reachable(bool reachable);
  // Ends the bids at once, and then leaves the open ones in the Lease.
  void give_up();

 private:
  enum class Stage : std::uint8_t { Waiting, Holding, Leaving, Over };

  void decided(const Decided& decided) override;
  void outcome(const cluster::Outcome& /*outcome*/, Time /*now*/) override { save_soon(); }

  void step();
  void wait(kube::Turn turn);
  void renew(kube::Turn turn);
  void take(kube::Turn turn);
  void write(kube::Turn turn, std::optional<cluster::SavedState> state, net::Task written);
  void receive(const net::Fetched& answer, const net::Task& succeeded);
  void end();
  void step_after(Duration pause);
  void save_soon();
  Finding health() const;

  Context& context_;
  const net::Task on_change_;
  const std::string path_;
  const Duration lasts_;
  Stage stage_ = Stage::Waiting;
  bool reachable_;

  kube::Turn seen_;
  bool seen_is_current_ = false;  // If not, the next step reads it.
  Time changed_;                  // When its holder or its renewal last did.
  std::optional<Time> failed_;
  std::string error_;

  Time bids_until_;
  std::int64_t orders_ = 0;  // That standbys have answered.
  bool unsaved_ = false;
  Time rested_;  // No write starts before this.

  net::Timer timer_;  // Pending, unless a call is under way.
  ApiCaller api_;
};

}  // namespace bidgate::daemon
