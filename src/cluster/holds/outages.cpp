#include "outages.h"

#include <utility>

namespace bidgate::cluster {
namespace {

constexpr Duration kRecovery = std::chrono::minutes(1);
// After one failed fetch. It may be all that showed of the quick restart of an idle provider.
constexpr Duration kBriefRecovery = std::chrono::seconds(3);
// Waiting orders fetch again at once, so failures closer than this are one.
constexpr Duration kShortestRestart = std::chrono::seconds(2);

}  // namespace

bool note_failure(ProviderRecord& provider, Time now) {
  if (!std::exchange(provider.down, true)) {
    provider.down_since = now;
    return true;
  }
  return now - provider.down_since >= kShortestRestart &&
         !std::exchange(provider.stayed_down, true);
}

std::optional<Time> note_answer(ProviderRecord& provider, const StatusFetched& fetched, Time now) {
  const bool has_active = !fetched.status.active.empty();
  const bool had_active = std::exchange(provider.had_active, has_active);
  const bool recovering = provider.back && fetched.requested - *provider.back <
                                               (provider.briefly ? kBriefRecovery : kRecovery);
  // A bid that it has made since is listed from the start.
  if (!std::exchange(provider.down, false)) return recovering ? *provider.back : Time::min();

  // A restart makes every lease pending. An outage only suggests one, so it never prolongs a
  // recovery, which a flaky network would do for ever.
  const bool stayed_down = std::exchange(provider.stayed_down, false);
  const bool restarted =
      (had_active && !has_active) || (stayed_down && (!recovering || provider.briefly));
  if (restarted || !recovering) {
    provider.back = now;
    provider.briefly = !restarted;
  }
  return std::nullopt;
}

}  // namespace bidgate::cluster
