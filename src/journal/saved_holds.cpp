// The holds that a daemon starts with.

#include "event_reader.h"
#include "journal_state.h"

namespace bidgate::journal {
namespace {

constexpr std::size_t kMostHoldsFromOrders = 10'000;

// Holds that have not changed are not saved again, so a million declines may follow them.
constexpr const char* kOrdersWithHolds =
    "SELECT seq, time_us, owner, bid, reasons, hold, detail, namespace, started_us, ended_us "
    "FROM orders LEFT JOIN leases ON order_seq = seq "
    "WHERE seq > ? AND seq <= ? AND hold > 0 ORDER BY seq";

}  // namespace

cluster::SavedState Journal::saved_state() const {
  return naming(path(), [&] {
    cluster::SavedState memory;
    std::int64_t after = 0;
    if (Query saved = state_->database.query("SELECT after_seq, body FROM holds"); saved.step()) {
      after = saved.integer(0);
      memory = Decoder::of_blob(saved.bytes(1)).record<cluster::SavedState>();
    }
    // Many holds are saved less often than orders are, so the newest come from their bids.
    const auto add_hold = [&](Time time, const Answered& answer) {
      if (answer.hold <= memory.last_hold) return;
      memory.last_hold = answer.hold;
      if (answer.lease && answer.lease->ended) return;
      cluster::SavedHold hold{answer.hold, time, answer.order};
      for (const Placed& part : answer.placement)
        hold.spots.push_back({part.service, part.node, part.replicas});
      if (!answer.cards.empty()) {
        require_valid({.holds = {hold}});
        cluster::pin_cards(hold, answer.cards);
      }
      if (answer.lease) hold.lease = answer.lease->namespace_name;
      memory.holds.push_back(std::move(hold));
      if (memory.holds.size() == 2 * kMostHoldsFromOrders) {
        memory.holds.erase(memory.holds.begin(), memory.holds.begin() + kMostHoldsFromOrders);
      }
    };
    state_->scan(kOrdersWithHolds, kDetailColumn, after, state_->last_seq, Time::min(), read_answer,
                 add_hold, {});
    require_valid(memory);
    return memory;
  });
}

}  // namespace bidgate::journal
