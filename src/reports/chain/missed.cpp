#include "bidgate/reports/missed.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <tuple>

#include "bidgate/policy/price.h"

namespace bidgate::reports {
namespace {

using Micros = Int128;  // Of a dollar, a month.

constexpr Duration kMissedMonth = std::chrono::hours(730);
constexpr std::int64_t kAttosPerMicro = Decimal::kOne / policy::kMillion;
// Far above any real lease, and low enough that no product of two sums overflows.
constexpr Decimal kDearestLease{1'000'000};
// Below this, an owner is counted in full even if it pays more than any other.
constexpr Micros kOrdinaryOwner = Micros{5000} * policy::kMillion;

// Tenants choose their attributes and can have any number of addresses, so all of it is bounded.
constexpr std::int64_t kMostGroupsOfOwner = 16;
constexpr std::int64_t kMostGroups = 5000;
constexpr std::size_t kMostShares = 50'000;
constexpr std::size_t kMostGroupsShown = 50;

api::Money in_dollars(Micros micros) {
  return {Decimal::from_attos(micros * kAttosPerMicro)};
}

// A backtick in a tenant's text must not pass for one of ours.
std::string without_backticks(std::string_view words) {
  std::string plain;
  for (const char c : words) plain += c == '`' ? std::string("\\x60") : std::string(1, c);
  return plain;
}

std::string as_code(std::string_view words) {
  return "`" + without_backticks(words) + "`";
}

// "`a` or `b` or 3 more".
std::string choices_as_code(std::string_view choices) {
  std::string words;
  for (std::size_t end = 0; (end = choices.find(causes::kOr)) != std::string_view::npos;) {
    words.append(as_code(choices.substr(0, end))).append(causes::kOr);
    choices.remove_prefix(end + causes::kOr.size());
  }
  const std::size_t digits = std::min(choices.find_first_not_of("0123456789"), choices.size());
  return words + (choices.substr(digits) == " more" ? std::string(choices) : as_code(choices));
}

std::string remedy_for(const Cause& cause) {
  const std::string_view subject = cause.subject;
  if (cause.code == causes::kAttribute) return "advertise " + as_code(subject);
  if (cause.code == causes::kCapability) return "advertise " + choices_as_code(subject);
  if (cause.code == causes::kAuditor) {
    const std::size_t end = subject.find(causes::kToSign);
    if (end == std::string_view::npos) return "get an audit by " + choices_as_code(subject);
    return fmt::format("have {} sign {}", as_code(subject.substr(0, end)),
                       as_code(subject.substr(end + causes::kToSign.size())));
  }
  if (cause.code == causes::kNoRoom) {
    return "add " + (subject.empty() ? "room" : without_backticks(subject));
  }
  if (cause.code == causes::kNotChecked) {
    return subject == causes::kIpSetting
               ? "offer leased IPs (if you do, set " + as_code(subject) + ")"
               : "see if persistent storage is free (set " + as_code(subject) + ")";
  }
  if (cause.code == causes::kUnexplained) return "see the provider's log";
  return "have the tenant correct it" + (cause.subject.empty() ? "" : " (" + cause.subject + ")");
}

// Of its address, which would take several times the memory.
using OwnerHash = std::size_t;

// The orders with one set of causes. So each order is in one group, and its income is promised
// only to all of its remedies together.
struct MissedGroup {
  api::MissedGroup row;
  Micros income = 0;
  boost::unordered_flat_map<OwnerHash, Micros> shares;
};

class MissedTally {
 public:
  void add(const OrderStory& story, const std::vector<Cause>& causes, Micros income) {
    // Past the limit, all further owners are one.
    const bool has_room = shares_ < kMostShares;
    const OwnerHash own = std::hash<std::string>()(story.id.owner);
    const OwnerHash hash = has_room || owners_.contains(own) ? own : kCrowd;
    MissedGroup& group = group_for(causes, owners_[hash], story.lease.has_value());
    const auto [share, is_new] =
        group.shares.try_emplace(has_room || group.shares.contains(hash) ? hash : kCrowd);
    shares_ += is_new ? 1 : 0;
    share->second += income;
    if (const Micros total = owners_[share->first].income += income; total > largest_.income) {
      largest_ = {share->first, share->first == kCrowd ? "A crowd of owners" : story.id.owner,
                  total};
    }
    group.income += income;
    ++group.row.orders;
    group.row.leased += story.lease ? 1 : 0;
  }

  void finish(api::Missed& report) {
    level_the_largest_owner(report);
    std::vector<const MissedGroup*> ranked;
    ranked.reserve(groups_.size());
    for (const auto& [key, group] : groups_) ranked.push_back(&group);
    std::ranges::stable_sort(ranked, std::greater{}, [](const MissedGroup* group) {
      return std::tuple(group->income, group->row.leased, group->shares.size(), group->row.orders);
    });
    for (const MissedGroup* group : ranked) {
      if (report.groups.size() < kMostGroupsShown) {
        report.groups.push_back(row_of(*group));
        continue;
      }
      rest_.row.orders += group->row.orders;
      rest_.row.leased += group->row.leased;
      rest_.income += group->income;
      rest_.shares.insert(group->shares.begin(), group->shares.end());
    }
    if (rest_.row.orders > 0) report.groups.push_back(row_of(rest_));
  }

 private:
  struct Owner {
    Micros income = 0;
    std::int64_t groups_begun = 0;
  };
  struct Largest {
    OwnerHash hash = 0;
    std::string name;
    Micros income = 0;
  };
  static constexpr OwnerHash kCrowd = 0;
  using Key = std::vector<std::pair<std::string, std::string>>;

  static api::MissedGroup row_of(const MissedGroup& group) {
    api::MissedGroup row = group.row;
    row.owners = std::ssize(group.shares);
    row.usd_per_month = in_dollars(group.income);
    return row;
  }

  MissedGroup& group_for(const std::vector<Cause>& causes, Owner& owner, bool leased) {
    Key key;
    for (const Cause& cause : causes) key.emplace_back(cause.code, cause.subject);
    if (const auto known = groups_.find(key); known != groups_.end()) return known->second;
    // Leased orders have a budget of their own, which orders that cost nothing cannot use up.
    std::int64_t& begun = leased ? begun_by_leases_ : begun_by_others_;
    if (owner.groups_begun >= kMostGroupsOfOwner || begun >= kMostGroups) return rest_;
    ++owner.groups_begun;
    ++begun;
    MissedGroup& group = groups_[std::move(key)];
    for (const Cause& cause : causes) {
      group.row.causes.push_back({cause.code, cause.subject});
      group.row.remedy += (group.row.remedy.empty() ? "" : " and ") + remedy_for(cause);
    }
    return group;
  }

  // A tenant that leases from itself can name any price.
  void level_the_largest_owner(api::Missed& report) {
    if (largest_.income <= kOrdinaryOwner) return;
    Micros next = kOrdinaryOwner;
    for (const auto& [hash, owner] : owners_) {
      if (hash != largest_.hash) next = std::max(next, owner.income);
    }
    if (next == largest_.income) return;
    const auto level = [&](MissedGroup& group) {
      const auto share = group.shares.find(largest_.hash);
      if (share == group.shares.end()) return;
      group.income += share->second * next / largest_.income - share->second;
    };
    for (auto& [key, group] : groups_) level(group);
    level(rest_);
    report.notes.push_back(fmt::format(
        "{} pays the most, and a tenant can lease from itself. So all its leases count as ${} a "
        "month, not ${}.",
        largest_.name, in_dollars(next).str(), in_dollars(largest_.income).str()));
  }

  std::map<Key, MissedGroup> groups_;
  MissedGroup rest_{{.remedy = "other causes"}};
  boost::unordered_flat_map<OwnerHash, Owner> owners_;
  Largest largest_;
  std::size_t shares_ = 0;
  std::int64_t begun_by_leases_ = 0;
  std::int64_t begun_by_others_ = 0;
};

// What an ended lease paid is spread over the period, and never over less than a month.
Micros income_of(const ChainLease& lease, Decimal usd_per_coin, std::int64_t blocks_per_month,
                 Duration period) {
  const Decimal price = policy::usd_a_month(lease.price.amount, usd_per_coin, blocks_per_month);
  const Micros whole = std::min(price, kDearestLease).attos() / kAttosPerMicro;
  if (!lease.ended) return whole;
  const Duration spread = std::max(period, kMissedMonth);
  return whole * std::clamp(*lease.ended - lease.started, Duration{}, spread).count() /
         spread.count();
}

bool went_unasked(const OrderStory& story) {
  return outcome_of(story) == OrderOutcome::NotAsked;
}

bool came_while_down(const OrderStory& story) {
  return has_cause(story.causes, causes::kNotRunning);
}

}  // namespace

std::vector<Cause> missed_for(const OrderStory& story) {
  if (!went_unasked(story) || came_while_down(story)) return {};
  std::vector<Cause> known = story.causes;
  std::erase_if(known, [](const Cause& cause) {
    return cause.code == causes::kNotChecked && cause.subject.empty();
  });
  const auto remedy = [](const Cause& cause) { return std::tie(cause.code, cause.subject); };
  std::ranges::sort(known, {}, remedy);
  known.erase(std::ranges::unique(known, {}, remedy).begin(), known.end());
  return known;
}

api::Missed report_missed(const journal::StoryStore& store, Time since,
                          std::int64_t blocks_per_month, const journal::Progress& progress) {
  constexpr std::int64_t kStoriesPerProgress = 2000;
  const ChainPosition position = store.position();
  api::Missed report{.from = position.block_time, .to = position.block_time};
  MissedTally tally;
  std::int64_t unpriced = 0;
  store.stories(since, [&](const OrderStory& story) {
    report.from = std::min(report.from, story.created);
    const Duration period = report.to - report.from + Duration(1);
    if (++report.network_orders % kStoriesPerProgress == 0 && progress) {
      progress(std::min(1.0, (story.created - report.from) * 1.0 / period));
    }
    if (!went_unasked(story)) return;
    const std::vector<Cause> causes = missed_for(story);
    ++(!causes.empty()          ? report.orders
       : came_while_down(story) ? report.not_running
                                : report.not_checked);
    if (causes.empty()) return;
    const bool earns = story.lease && story.usd_per_coin;
    unpriced += story.lease && !earns ? 1 : 0;
    tally.add(story, causes,
              earns ? income_of(*story.lease, *story.usd_per_coin, blocks_per_month, period) : 0);
  });
  report.notes = {
      "USD a month is what the winners of these orders earn. A lease that still runs counts at its "
      "price. One that ended counts as what it paid, spread over the period, or over a month if "
      "that is longer.",
      "Each order is in one row, and needs all of that row's remedies. You would still have to "
      "have the hardware, and to win."};
  tally.finish(report);
  if (unpriced > 0) {
    report.notes.push_back(fmt::format(
        "Leases that count as $0, since their coin's value was not known: {}.", unpriced));
  }
  if (position.blocks_missed > 0) {
    report.notes.push_back(fmt::format(
        "Blocks that could not be read: {}. A lease that ended in one counts as running.",
        position.blocks_missed));
  }
  return report;
}

}  // namespace bidgate::reports
