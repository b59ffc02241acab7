#include <fmt/core.h>

#include <map>
#include <tuple>

#include "bidgate/advice/changes.h"
#include "bidgate/akash/sdl_lines.h"
#include "check_survey.h"

namespace bidgate::cli {
namespace {

// All the candidates go in one request, which has to suit a public listener's limit on a body.
constexpr std::size_t kMostEntriesAsked = 300;
constexpr std::size_t kMostCandidates = 64;
constexpr std::size_t kMostShown = 10;

struct Candidate {
  std::size_t group = 0;
  Draft draft;
  advice::Changes changes;
  std::map<std::size_t, bool> yes;  // By provider, as far as it is known.
};

std::vector<Candidate> gather(const std::vector<akash::SdlGroup>& groups,
                              const std::vector<ProviderAnswer>& answers) {
  // By kind and then size, so that every n-th one is a fair sample.
  std::map<std::tuple<std::size_t, std::string, double, std::string>, Candidate> distinct;
  for (std::size_t provider = 0; provider < answers.size(); ++provider) {
    for (std::size_t group = 0; group < answers[provider].groups.size(); ++group) {
      for (const Draft& draft : answers[provider].groups[group].suggested) {
        const advice::Changes changes = advice::changes_between(groups[group].draft, draft);
        const auto found = distinct.try_emplace(
            {group, changes.kind, changes.size, changes.message}, Candidate{group, draft, changes});
        found.first->second.yes[provider] = true;
      }
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(distinct.size());
  for (auto& [key, candidate] : distinct) candidates.push_back(std::move(candidate));
  return candidates;
}

// As many as one request holds, evenly spread. The last one, which goes furthest, is among them.
std::vector<Candidate*> sample(std::vector<Candidate>& candidates) {
  std::size_t entries = 1;
  for (const Candidate& one : candidates) entries = std::max(entries, one.draft.entries.size());
  const std::size_t count =
      std::min({candidates.size(), kMostCandidates, kMostEntriesAsked / entries});
  std::vector<Candidate*> chosen;
  for (std::size_t i = 1; i <= count; ++i) {
    chosen.push_back(&candidates[i * candidates.size() / count - 1]);
  }
  return chosen;
}

// A placement of its own, with names that clash with no other candidate's.
akash::SdlGroup as_placement(Draft draft, std::size_t number) {
  const std::string name = fmt::format("c{:02}", number);
  std::map<std::string, std::size_t> profiles;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    SdlEntry& entry = draft.entries[i];
    entry.services = {fmt::format("{}-{:03}", name, i)};
    entry.profile = fmt::format("{}-{}", name, profiles.emplace(entry.profile, i).first->second);
  }
  return {name, std::move(draft)};
}

// Returns how many did not answer.
std::size_t ask_about(const std::vector<Candidate*>& candidates,
                      const std::vector<ProviderAnswer>& answers, Duration timeout) {
  std::vector<Provider> providers;
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto unknown = [&](const Candidate* one) { return !one->yes.contains(i); };
    if (answers[i].room_only) {
      for (Candidate* one : candidates)
        one->yes[i] = answers[i].room_only->reasons(one->draft).empty();
    } else if (answers[i].error.empty() && std::ranges::any_of(candidates, unknown)) {
      providers.push_back(answers[i].provider);
      indexes.push_back(i);
    }
  }
  if (providers.empty()) return 0;
  std::vector<akash::SdlGroup> placements;
  placements.reserve(candidates.size());
  for (const Candidate* one : candidates)
    placements.push_back(as_placement(one->draft, placements.size()));
  const std::vector<ProviderAnswer> again =
      check_everywhere(placements, providers, timeout, Suggest::No);
  std::size_t silent = 0;
  for (std::size_t i = 0; i < again.size(); ++i) {
    if (!again[i].error.empty()) ++silent;
    for (std::size_t j = 0; j < again[i].groups.size(); ++j) {
      candidates[j]->yes[indexes[i]] = again[i].groups[j].said.yes();
    }
  }
  return silent;
}

}  // namespace

Ranking rank_changes(const std::vector<akash::SdlGroup>& groups,
                     const std::vector<ProviderAnswer>& answers, Duration timeout) {
  std::vector<Candidate> candidates = gather(groups, answers);
  const std::size_t silent = ask_about(sample(candidates), answers, timeout);

  std::vector<std::vector<api::RankedChange>> ranked(groups.size());
  std::map<std::pair<std::size_t, std::string>, std::int64_t> most_of_kind;
  for (const Candidate& candidate : candidates) {
    api::RankedChange change{.message = candidate.changes.message,
                             .size = {candidate.changes.size}};
    std::int64_t more_room = 0;
    for (const auto& [provider, yes] : candidate.yes) {
      if (yes == answers[provider].groups[candidate.group].said.yes()) continue;
      (yes ? change.gained : change.lost).push_back(answers[provider].provider.name());
      if (yes && answers[provider].room_only) ++change.gained_room_only.value;
      (answers[provider].room_only ? more_room : change.more_bids) += yes ? 1 : -1;
    }
    // Room may never have been a bid, so losing it cancels no real one.
    change.more_bids += std::max<std::int64_t>(more_room, 0);
    // Going further is worth showing only if it brings more.
    std::int64_t& most = most_of_kind[{candidate.group, candidate.changes.kind}];
    if (change.more_bids <= most) continue;
    most = change.more_bids;
    change.paste = akash::changed_lines(groups[candidate.group], candidate.draft);
    ranked[candidate.group].push_back(std::move(change));
  }
  for (std::vector<api::RankedChange>& changes : ranked) {
    std::ranges::stable_sort(changes, {}, [](const api::RankedChange& change) {
      return std::pair(-change.more_bids, change.size.value);
    });
    changes.resize(std::min(changes.size(), kMostShown));
  }
  return {std::move(ranked), silent};
}

}  // namespace bidgate::cli
