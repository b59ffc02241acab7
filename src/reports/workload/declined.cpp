#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "bidgate/model/input_error.h"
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

}  // namespace

void add_declined(const journal::Journal& journal, Time since, bool checks, planner::Needs& needs,
                  const journal::Progress& progress) {
  // With their owners, and those of the most services last.
  std::set<std::tuple<std::size_t, std::vector<Service>, std::string>> wanting;
  std::size_t services = 0;
  std::int64_t declines = 0;
  const auto visit = [&](Time /*time*/, const journal::Answered& answer) {
    const bool declined =
        !answer.codes.empty() && std::ranges::all_of(answer.codes, for_lack_of_room);
    if (!declined && !answer.lease) return;
    const std::size_t size = answer.order.services.size();
    std::tuple key(size, answer.order.services, answer.order.owner);
    if (answer.lease) {
      services -= size * wanting.erase(key);
      return;
    }
    ++declines;
    if (std::ranges::any_of(answer.codes, is_cluster_wide)) {
      needs.note(
          "Some orders failed max_leased, or a storage or IP reserve. The plan only makes "
          "them fit, so they may need more nodes than it shows.");
    }
    if (wanting.insert(std::move(key)).second) services += size;
    for (; services > kMaxDistinctServices; ++needs.unread_orders) {
      services -= std::get<0>(wanting.extract(std::prev(wanting.end())).value());
    }
  };
  journal.orders(since, visit, progress);
  if (checks) journal.declined_checks(since, visit);
  if (wanting.empty()) {
    throw InputError(fmt::format("{} has no {} declined for lack of room, and left without a lease",
                                 journal.path(), checks ? "order or check" : "order"));
  }

  for (const auto& [size, wanted, owner] : wanting) {
    needs.declined.push_back({journal.path() + ": a declined order", wanted});
  }
  if (needs.unread_orders > 0) {
    needs.note(
        fmt::format("Past {} services in all, the orders with the most are left out. "
                    "--since reads fewer.",
                    kMaxDistinctServices));
  }
  needs.note(
      fmt::format("Declines for lack of room: {}. Distinct orders among them: {}, planned as "
                  "if all ran at once. Anyone can post an order.",
                  declines, wanting.size()));
}

}  // namespace bidgate::reports
