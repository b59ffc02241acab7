// Brings back the holds and what the reserve has learnt: from the journal after a restart, and from
// the last copy that had the turn after a failover.

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/journal/journal.h"
#include "bidgate/journal/packed_state.h"
#include "bidgate/model/input_error.h"

namespace bidgate::daemon {
namespace {

using cluster::SavedState;

std::optional<SavedState> restored_from(std::string_view source, const auto& read) {
  try {
    return read();
  } catch (const InputError& error) {
    log::warn("no holds were restored from {}: {}", source, error.what());
    return std::nullopt;
  }
}

// The open bids that were handed over, with this copy's own record of GPU leases, which is whole.
SavedState with_own_history(SavedState handed, SavedState own) {
  for (policy::GpuHistory& history : handed.gpus) {
    const auto known = std::ranges::find(own.gpus, history.model, &policy::GpuHistory::model);
    if (known == own.gpus.end()) own.gpus.push_back(std::move(history));
  }
  std::ranges::sort(own.gpus, {}, &policy::GpuHistory::model);
  handed.gpus = std::move(own.gpus);
  handed.last_hold = std::max(handed.last_hold, own.last_hold);
  return handed;
}

// The clock may have been set back, or be another machine's. No hold is to outlast its time for it.
void move_nothing_past(Time now, SavedState& state) {
  for (cluster::SavedHold& hold : state.holds) {
    hold.made = std::min(hold.made, now);
    hold.twin_made = std::min(hold.twin_made, now);
  }
  if (auto& back = state.provider.back) back = std::min(*back, now);
  state.provider.down_since = std::min(state.provider.down_since, now);
  for (cluster::Update& update : state.updates) {
    for (cluster::Vacancy& vacancy : update.vacancies) {
      vacancy.wait_until = std::min(vacancy.wait_until, now + cluster::kLongestWait);
      vacancy.handed_out = std::min(vacancy.handed_out, now);
      if (vacancy.gone) vacancy.gone = std::min(*vacancy.gone, now);
    }
  }
  for (policy::GpuHistory& history : state.gpus) {
    history.first_seen = std::min(history.first_seen, now);
    history.changed = std::min(history.changed, now);
    for (policy::PaidLease& lease : history.leases) lease.started = std::min(lease.started, now);
    std::ranges::sort(history.leases);
  }
}

// A bid that another copy's follower showed to stand may be one whose end ours will never report.
void await_word_from_the_chain(SavedState& state) {
  state.chain_current = false;
  for (cluster::SavedHold& hold : state.holds) {
    if (hold.on_chain != cluster::OnChain::Ended) hold.on_chain = cluster::OnChain::Unknown;
  }
}

}  // namespace

std::unique_ptr<Feature> start_from_saved_state(Context& context) {
  const auto& file = context.config().journal;
  const Handover& handover = context.handover;
  const bool standby = context.copy().standby;
  std::optional<SavedState> state, handed;
  std::string_view source = "the journal";
  if (!standby && file && journal::looks_like_journal(file->path)) {
    state = restored_from(source, [&] { return journal::Journal(file->path).saved_state(); });
  }
  if (!handover.state.empty()) {
    handed = restored_from("the Lease", [&] { return journal::unpack_state(handover.state); });
  }
  if (handed && (!state || handover.stand_in || handed->last_hold > state->last_hold)) {
    source = "the Lease";
    state = with_own_history(std::move(*handed), std::move(state).value_or(SavedState{}));
  }
  if (!state && standby) {
    // Its holds will go to the main copy, whose journal must not have their ids already.
    const auto seconds = std::chrono::floor<std::chrono::seconds>(context.now().time_since_epoch());
    context.live_cluster().restore({.last_hold = static_cast<cluster::HoldId>(seconds.count())});
  }
  if (!state) return nullptr;
  move_nothing_past(context.now(), *state);
  await_word_from_the_chain(*state);
  context.live_cluster().restore(*state);
  log::info("holds restored from {}: {}", source, context.live_cluster().cluster().open_holds());
  return nullptr;
}

}  // namespace bidgate::daemon
