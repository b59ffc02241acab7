#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "bidgate/model/input_error.h"
#include "bidgate/reports/demand.h"
#include "bidgate/reports/missed.h"
#include "bidgate/reports/workload.h"

namespace bidgate::reports {
namespace {

constexpr std::size_t kMaxDistinctServices = 300'000;

bool is_cluster_wide(policy::ReasonCode code) {
  return kind_of(code).obstacle == policy::Obstacle::RoomKeptInCluster;
}

bool for_lack_of_room(policy::ReasonCode code) {
  const policy::Obstacle obstacle = kind_of(code).obstacle;
  return obstacle == policy::Obstacle::NoRoom || obstacle == policy::Obstacle::RoomKeptOnNodes ||
         is_cluster_wide(code);
}

bool leased_for_lack_of_room(const OrderStory& story) {
  const auto for_room = [](const Cause& cause) { return cause.code == causes::kNoRoom; };
  return story.lease && story.order && !missed_for(story).empty() &&
         std::ranges::all_of(story.causes, for_room);
}

// The distinct orders that want room. An owner's equal orders are one, unless their `copy` differs.
class Wanting {
 public:
  explicit Wanting(planner::Needs& needs) : needs_(needs) {}

  void add(const std::vector<Service>& services, const std::string& owner, std::string_view kind,
           std::int64_t copy = 0) {
    if (orders_.try_emplace({services.size(), services, owner, copy}, kind).second)
      services_ += services.size();
    for (; services_ > kMaxDistinctServices; ++needs_.unread_orders) {
      services_ -= std::get<0>(orders_.extract(std::prev(orders_.end())).key());
    }
  }
  void drop(const std::vector<Service>& services, const std::string& owner) {
    services_ -= services.size() * orders_.erase({services.size(), services, owner, 0});
  }
  const auto& orders() const { return orders_; }

 private:
  planner::Needs& needs_;
  // Those of the most services last. Each is "declined" or "missed".
  std::map<std::tuple<std::size_t, std::vector<Service>, std::string, std::int64_t>,
           std::string_view>
      orders_;
  std::size_t services_ = 0;
};

// Says how many there were. Equal leases that still run do so side by side, so each counts.
std::int64_t add_leased_elsewhere(const journal::StoryStore& stories, Time since,
                                  Wanting& wanting) {
  std::int64_t count = 0;
  stories.stories(since, [&](const OrderStory& story) {
    if (!leased_for_lack_of_room(story)) return;
    ++count;
    wanting.drop(story.order->services, story.id.owner);
    wanting.add(story.order->services, story.id.owner, "missed", story.lease->ended ? 0 : count);
  });
  return count;
}

}  // namespace

void add_declined(const journal::Journal& journal, const journal::StoryStore* stories, Time since,
                  bool checks, planner::Needs& needs, const journal::Progress& progress) {
  Wanting wanting(needs);
  std::int64_t declines = 0;
  const auto visit = [&](Time /*time*/, const journal::Answered& answer) {
    if (answer.lease) return wanting.drop(answer.order.services, answer.order.owner);
    if (answer.codes.empty() || !std::ranges::all_of(answer.codes, for_lack_of_room)) return;
    ++declines;
    if (std::ranges::any_of(answer.codes, is_cluster_wide)) {
      needs.note(
          "Some orders failed max_leased, or a storage or IP reserve. The plan only makes "
          "them fit, so they may need more nodes than it shows.");
    }
    wanting.add(answer.order.services, answer.order.owner, "declined");
  };
  journal.orders(since, visit, progress);
  if (const std::int64_t older = checks ? journal.declined_checks(since, visit) : 0; older > 0) {
    needs.note(older_checks_note(older));
  }
  const std::int64_t missed =
      stories == nullptr ? 0 : add_leased_elsewhere(*stories, since, wanting);
  if (wanting.orders().empty()) {
    throw InputError(fmt::format(
        "{} has no {} declined for lack of room, and left without a lease{}", journal.path(),
        checks ? "order or public check" : "order",
        stories == nullptr ? "" : ", and none missed for lack of room, and leased elsewhere"));
  }

  for (const auto& [order, kind] : wanting.orders()) {
    needs.declined.push_back(
        {fmt::format("{}: a {} order", journal.path(), kind), std::get<1>(order)});
  }
  if (needs.unread_orders > 0) {
    needs.note(
        fmt::format("Past {} services in all, the orders with the most are left out. "
                    "--since reads fewer.",
                    kMaxDistinctServices));
  }
  const std::string elsewhere =
      missed > 0 ? fmt::format(" Orders missed for lack of room, and leased elsewhere: {}.", missed)
                 : "";
  needs.note(
      fmt::format("Declines for lack of room: {}.{} Distinct orders among them: {}, planned as "
                  "if all ran at once. Anyone can post an order.",
                  declines, elsewhere, wanting.orders().size()));
}

}  // namespace bidgate::reports
