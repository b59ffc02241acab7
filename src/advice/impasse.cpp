// Suggestions change figures, cards and classes, and never what a service needs. So this takes the
// needs away, and gives back one after another. Those that cannot come back are the cause.

#include "impasse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bidgate/advice/changes.h"
#include "bidgate/policy/placement.h"
#include "combine.h"
#include "stock.h"
#include "swaps.h"

namespace bidgate::advice {
namespace {

struct Need {
  // In the order in which they are given back.
  enum class Kind : std::uint8_t { Gpu, Architecture, Interconnect, Persistence };

  Kind kind;
  Profile profile;

  bool operator==(const Need&) const = default;
};

using Needs = std::vector<Need>;

Needs needs_of(const Draft& draft) {
  Needs needs;
  for (const Profile& profile : profiles_of(draft)) {
    const Service& replica = draft.order.services[profile.front()];
    if (replica.gpus > 0) needs.push_back({Need::Kind::Gpu, profile});
    if (!replica.architecture.empty()) needs.push_back({Need::Kind::Architecture, profile});
    if (!replica.interconnect_group.empty()) needs.push_back({Need::Kind::Interconnect, profile});
    if (std::ranges::any_of(replica.volumes, &Volume::persistent)) {
      needs.push_back({Need::Kind::Persistence, profile});
    }
  }
  std::ranges::stable_sort(needs, {}, &Need::kind);
  return needs;
}

Draft without_needs(Draft draft, const Needs& needs) {
  for (const auto& [kind, profile] : needs) {
    if (kind == Need::Kind::Persistence) {
      draft = without_persistent_volumes(std::move(draft), profile, MakeUp::Yes);
      continue;
    }
    for (const std::size_t i : profile) {
      Service& service = draft.order.services[i];
      (kind == Need::Kind::Architecture ? service.architecture : service.interconnect_group) = "";
      if (kind != Need::Kind::Gpu) continue;
      service.gpus = 0;
      service.cards.clear();
    }
  }
  return draft;
}

bool any_eligible(const policy::ClusterView& view, const auto& test) {
  return std::ranges::any_of(view.nodes, [&](const policy::NodeView& node) {
    return node.eligible() && test(view.hardware[node.hardware]);
  });
}

// The reason that is left once sizes, cards and classes are no longer to blame.
std::string reason_at_its_smallest(Draft draft, Judge& judge) {
  for (const Profile& profile : profiles_of(draft)) {
    Swap any_card = draft.order.services[profile.front()];
    any_card.cards.clear();
    std::vector<Swap> swaps = other_storage_classes(any_card, judge);
    swaps.insert(swaps.begin(), any_card);
    const auto suited = std::ranges::find_if(swaps, [&](const Swap& swap) {
      return any_eligible(judge.view(),
                          [&](const Hardware& it) { return policy::suits(it, swap); });
    });
    draft = swapped(std::move(draft), profile, suited == swaps.end() ? any_card : *suited);
  }
  const Verdict verdict = judge.verdict(smallest_form(draft, judge));
  for (const policy::Reason& reason : verdict.decision.reasons) {
    if (!judge.excused({.reasons = {reason}}, Excuse::Price)) return " (" + reason.message + ")";
  }
  return "";
}

// What the cluster lacks outright, or nothing.
std::string_view lack_for(const Need& need, const Service& replica, const Judge& judge) {
  const policy::ClusterView& view = judge.view();
  if (need.kind == Need::Kind::Gpu) {
    if (judge.cards().empty()) return "this provider offers none";
    if (stock_of(view, {}).available == 0) return "none is free";
  } else if (need.kind == Need::Kind::Persistence) {
    if (!any_eligible(view, policy::has_persistent_class)) return "this provider offers none";
    const auto has_both = [&](const Hardware& it) {
      return !it.cards.empty() && policy::has_persistent_class(it);
    };
    if (replica.gpus > 0 && !any_eligible(view, has_both)) return "no node with GPUs has any";
  }
  return "";
}

// `draft` has this need, and none of the others that are in the way.
std::string words_for(const Need& need, const Draft& draft, Judge& judge) {
  const Service& replica = draft.order.services[need.profile.front()];
  const std::array<std::string, 4> names{"a GPU", "an " + replica.architecture + " CPU",
                                         "a GPU interconnect", "persistent storage"};
  std::string lack(lack_for(need, replica, judge));
  if (lack.empty()) {
    lack = "with that even the smallest order is declined" + reason_at_its_smallest(draft, judge);
  }
  return fmt::format("{} needs {}, and {}", profile_name(draft, need.profile),
                     names.at(static_cast<std::size_t>(need.kind)), lack);
}

}  // namespace

Draft without_persistent_volumes(Draft draft, const Profile& profile, MakeUp make_up) {
  for (const std::size_t i : profile) {
    std::vector<Volume>& volumes = draft.order.services[i].volumes;
    std::vector<std::string> unnamed(volumes.size());
    std::vector<std::string>& names = draft.from_sdl() ? draft.entries[i].volumes : unnamed;
    std::int64_t lost = 0;
    for (std::ptrdiff_t at = std::ssize(volumes) - 1; at >= 0; --at) {
      const auto volume = volumes.begin() + at;
      if (!volume->persistent()) continue;
      lost += volume->bytes;
      volumes.erase(volume);
      names.erase(names.begin() + at);
    }
    auto disk = std::ranges::find(volumes, kEphemeralClass, &Volume::storage_class);
    if (disk == volumes.end()) {
      names.emplace_back("ephemeral");
      disk = volumes.insert(disk, {std::string(kEphemeralClass)});
    }
    if (make_up == MakeUp::Yes) {
      disk->bytes = std::min(disk->bytes + lost, kChainMax.ephemeral_storage_bytes);
    }
  }
  return draft;
}

Impasse impasse_of(const Draft& draft, Judge& judge) {
  const std::string none = "no change of size, model, storage class or price gets a bid: ";
  const Needs all = needs_of(draft);
  // Where GPUs keep all the room, an order has a better chance with them than without.
  Needs dropped = all;
  std::erase_if(dropped, [](const Need& need) { return need.kind == Need::Kind::Gpu; });
  const Draft plain = without_needs(draft, dropped);
  if (!has_a_way(plain, judge)) {
    if (dropped == all || !has_a_way(without_needs(draft, all), judge)) {
      return {none + "even the smallest such order is declined" +
              reason_at_its_smallest(plain, judge)};
    }
    dropped = all;
  }
  Impasse impasse;
  std::vector<std::string> causes;
  std::set<Need::Kind> kinds;
  for (const Need& need : Needs(dropped)) {
    if (!judge.may_go_on()) return {};
    Needs fewer = dropped;
    std::erase(fewer, need);
    const Draft trial = without_needs(draft, fewer);
    if (has_a_way(trial, judge)) {
      dropped = std::move(fewer);
      continue;
    }
    impasse.could_do_without_volumes.push_back(need.profile);
    if (kinds.insert(need.kind).second) causes.push_back(words_for(need, trial, judge));
  }
  if (causes.empty()) return {"no change was found, although a much smaller order has room"};
  if (kinds != std::set{Need::Kind::Persistence}) impasse.could_do_without_volumes.clear();
  impasse.why = fmt::format("{}{}", none, fmt::join(causes, "; "));
  return impasse;
}

}  // namespace bidgate::advice
