#include "bidgate/advice/suggest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bidgate/advice/changes.h"
#include "combine.h"
#include "impasse.h"
#include "swaps.h"
#include "tuner.h"

namespace bidgate::advice {
namespace {

constexpr std::size_t kMostSuggestions = 8;
constexpr std::size_t kMostSwapsOfAKind = 3;
// In a larger order, what the smaller profiles need is left to the combined search.
constexpr std::size_t kMostProfilesTriedAlone = 8;

// Raises the draft's maximum to at least `price`. An SDL gets a whole amount, for the profile with
// the fewest replicas, which overshoots the least.
void afford(Draft& draft, Decimal price) {
  if (!draft.from_sdl()) {
    draft.order.max_price = price;
    return;
  }
  const auto replicas_of = [&](const Profile& profile) {
    std::int64_t replicas = 0;
    for (const std::size_t i : profile) replicas += draft.order.services[i].count;
    return replicas;
  };
  const Profile profile = std::ranges::min(profiles_of(draft), {}, replicas_of);
  const std::int64_t replicas = replicas_of(profile);
  const Decimal others = draft.order.max_price - draft.entries[profile.front()].amount * replicas;
  const Int128 one_each = Int128{Decimal::kOne} * replicas;
  const Int128 whole = ((price - others).attos() + one_each - 1) / one_each;
  for (const std::size_t i : profile) {
    draft.entries[i].amount = Decimal::from_attos(whole * Decimal::kOne);
  }
  draft.order.max_price = sdl_max_price(draft);
}

// The same GPUs in more replicas of `gpus` each, if they divide evenly.
std::optional<Draft> split(Draft draft, const Profile& profile, std::int64_t gpus) {
  for (const std::size_t i : profile) {
    Service& service = draft.order.services[i];
    const std::int64_t total = service.gpus * service.count;
    constexpr std::int64_t kMostGpus = 1200;  // In one order, on the chain.
    if (total % gpus != 0 || total > kMostGpus) return std::nullopt;
    service.gpus = gpus;
    service.count = total / gpus;
  }
  if (draft.from_sdl()) draft.order.max_price = sdl_max_price(draft);
  return draft;
}

// Empty unless the decision would be the same for any order.
std::string_view why_any_order_fails(const policy::Decision& decision) {
  using enum policy::ReasonCode;
  if (decision.has(Paused)) return "no change gets a bid while the provider has paused bidding";
  if (decision.has(OwnerDenied)) return "no change gets a bid: the provider refuses this owner";
  if (decision.has(InventoryStale)) {
    return "no change can be tried until the provider's view of its cluster is current again";
  }
  return "";
}

class Suggester {
 public:
  Suggester(const Draft& draft, const Inquiry& inquiry)
      : original_(draft), start_(draft), inquiry_(inquiry), judge_(inquiry) {}

  Suggestions run() {
    policy::Decision decision = judge_.verdict(start_).decision;
    if (decision.bid) return {};
    if (const std::string_view why = why_any_order_fails(decision); !why.empty()) {
      return {.why_none = std::string(why)};
    }
    Suggestions result{search(std::move(decision))};
    if (result.found.empty() && !judge_.cut_short()) {
      const Impasse impasse = impasse_of(start_, judge_);
      if (!judge_.cut_short()) {
        result.why_none = impasse.why;
        result.last_resort = do_without_volumes(impasse.could_do_without_volumes);
      }
    }
    result.complete = !judge_.cut_short();
    if (result.found.empty() && result.why_none.empty()) {
      result.why_none = kNoTimeLeft;
    }
    return result;
  }

 private:
  struct Ranked {
    double size;
    Suggestion what;
  };

  std::vector<Suggestion> search(policy::Decision decision) {
    if (!decision.price) {
      start_.order.denom = "uact";
      decision = judge_.verdict(start_).decision;
    }

    if (judge_.passes(start_, Excuse::Price, policy::Effort::Full)) {
      offer(start_);
      if (!decision.bid) try_each_profile(Excuse::Nothing);
    } else {
      try_each_profile(Excuse::Price);
      if (found_.empty()) try_combinations();
    }

    std::ranges::stable_sort(found_, {}, &Ranked::size);
    std::vector<Suggestion> smallest;
    for (Ranked& ranked : found_) {
      if (smallest.size() < kMostSuggestions) smallest.push_back(std::move(ranked.what));
    }
    return smallest;
  }

  std::optional<Suggestion> do_without_volumes(const std::vector<Profile>& profiles) {
    if (profiles.empty()) return std::nullopt;
    Draft bare = original_;
    Draft made_up = original_;
    std::vector<std::string> dropped;
    for (const Profile& profile : profiles) {
      bare = without_persistent_volumes(std::move(bare), profile, MakeUp::No);
      made_up = without_persistent_volumes(std::move(made_up), profile, MakeUp::Yes);
      const std::vector<Volume>& volumes = original_.order.services[profile.front()].volumes;
      for (std::size_t i = 0; i < volumes.size(); ++i) {
        if (!volumes[i].persistent()) continue;
        dropped.push_back(volume_name(original_, profile.front(), i) + " of " +
                          profile_name(original_, profile));
      }
    }
    std::vector<Suggestion> found =
        Suggester(made_up, inquiry_).search(judge_.verdict(made_up).decision);
    if (!judge_.may_go_on() || found.empty()) return std::nullopt;
    const std::string rest = changes_between(bare, found.front().draft).message;
    found.front().message =
        fmt::format("if its data may be lost at each restart, remove {}{}{}",
                    fmt::join(dropped, " and "), rest.empty() ? "" : ", then ", rest);
    return std::move(found.front());
  }

  // Takes a draft that passes but for its price, and says whether the amount had to rise.
  bool offer(Draft draft) {
    // A search that was cut short may not have found the smallest change.
    if (judge_.cut_short()) return false;
    Verdict verdict = judge_.verdict(draft);
    const bool too_dear = verdict.decision.has(policy::ReasonCode::PriceTooLow);
    if (too_dear && verdict.decision.price->per_block.attos() < Decimal::kMaxAttos / 2) {
      afford(draft, verdict.decision.price->per_block);
      verdict = judge_.verdict(draft);
    }
    const bool known = std::ranges::any_of(
        found_, [&](const Ranked& ranked) { return ranked.what.draft == draft; });
    if (verdict.decision.bid && !known) {
      Changes changes = changes_between(original_, draft);
      found_.push_back({changes.size,
                        {std::move(changes.message), std::move(draft), std::move(verdict.order),
                         *verdict.decision.price}});
    }
    return too_dear;
  }

  std::vector<Profile> largest_profiles() const {
    std::vector<Profile> profiles = profiles_of(start_);
    profiles.resize(std::min(profiles.size(), kMostProfilesTriedAlone));
    return profiles;
  }

  void try_each_profile(Excuse excuse) {
    Tuner tuner(judge_, start_);
    for (const Profile& profile : largest_profiles()) {
      for (const Dial& dial : tuner.dials()) {
        if (std::ranges::count(profile, dial.services.front()) > 0) try_dial(tuner, dial, excuse);
      }
      const Service& replica = start_.order.services[profile.front()];
      try_swaps(profile, other_cards(replica, judge_), excuse);
      try_swaps(profile, other_storage_classes(replica, judge_), excuse);
      if (excuse == Excuse::Price) try_splitting(profile);
    }
  }

  void try_dial(Tuner& tuner, const Dial& dial, Excuse excuse) {
    std::optional<std::int64_t> value = tuner.nearest(start_, dial, excuse);
    if (value && offer(dial.with(start_, *value))) {
      // Going further may do without the higher amount.
      value = tuner.nearest(start_, dial, Excuse::Nothing);
      if (value) offer(dial.with(start_, *value));
    }
    if (dial.kind != Dial::Kind::Gpus || excuse == Excuse::Nothing) return;
    for (std::int64_t more = dial.of(start_) + 1; more <= dial.most; ++more) {
      if (!judge_.passes(dial.with(start_, more), excuse)) continue;
      offer(dial.with(start_, more));
      break;
    }
  }

  void try_swaps(const Profile& profile, const std::vector<Swap>& swaps, Excuse excuse) {
    std::size_t offered = 0;
    for (const Swap& swap : swaps) {
      if (offered == kMostSwapsOfAKind || !judge_.may_go_on()) break;
      Draft draft = swapped(start_, profile, swap);
      if (!judge_.passes(draft, excuse)) continue;
      offer(std::move(draft));
      ++offered;
    }
  }

  void try_splitting(const Profile& profile) {
    const std::int64_t whole = start_.order.services[profile.front()].gpus;
    for (std::int64_t gpus = std::min(whole - 1, kChainMax.gpus); gpus > 0; --gpus) {
      std::optional<Draft> draft = split(start_, profile, gpus);
      if (!draft) continue;
      if (!judge_.passes(*draft, Excuse::Price)) {
        // Smaller replicas can do with their part of the CPU and memory.
        Tuner tuner(judge_, *draft);
        for (const Dial& dial : tuner.dials()) {
          const bool divides = dial.kind == Dial::Kind::Cpu || dial.kind == Dial::Kind::Memory;
          if (dial.services != profile || !divides) continue;
          dial.set(*draft,
                   std::max(dial.of(*draft) * gpus / whole / dial.step * dial.step, dial.least));
        }
        if (!judge_.passes(*draft, Excuse::Price)) continue;
        draft = tuner.tighten(std::move(*draft));
      }
      offer(std::move(*draft));
      return;
    }
  }

  void try_combinations() {
    // A combination gives no more GPUs than were asked for, which may be below a replica's minimum.
    const auto& minimum = judge_.settings().limits.replica_min;
    if (minimum.contains(Resource::Gpu) && judge_.settings().mode != policy::Mode::Observe) {
      for (Service& service : start_.order.services) {
        if (service.gpus > 0) service.gpus = std::max(service.gpus, minimum.at(Resource::Gpu));
      }
    }
    const bool has_replicas = std::ranges::any_of(
        start_.order.services, [](const Service& service) { return service.count > 1; });
    for (const Keep keep : {Keep::ReplicaSize, Keep::ReplicaCount}) {
      if (keep == Keep::ReplicaCount && !has_replicas) break;
      if (std::optional<Draft> draft = combine_changes(start_, keep, judge_)) {
        offer(std::move(*draft));
      }
    }
    if (!found_.empty()) try_combinations_with_other_cards();
  }

  // The first card that has a chance may have little room, where another has plenty.
  void try_combinations_with_other_cards() {
    for (const Profile& profile : largest_profiles()) {
      for (const Swap& swap : other_cards(start_.order.services[profile.front()], judge_)) {
        if (!judge_.may_go_on()) return;
        std::optional<Draft> draft =
            combine_changes(swapped(start_, profile, swap), Keep::ReplicaSize, judge_);
        const double smallest = std::ranges::min_element(found_, {}, &Ranked::size)->size;
        if (draft && changes_between(original_, *draft).size < smallest) offer(std::move(*draft));
      }
    }
  }

  const Draft& original_;
  Draft start_;  // The original, in a denomination that can be priced.
  const Inquiry& inquiry_;
  Judge judge_;
  std::vector<Ranked> found_;
};

}  // namespace

Suggestions suggest(const Draft& draft, const Inquiry& inquiry) {
  return Suggester(draft, inquiry).run();
}

}  // namespace bidgate::advice
