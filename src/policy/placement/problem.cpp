#include "problem.h"

#include <map>
#include <ranges>
#include <span>
#include <tuple>

#include "bidgate/policy/price.h"

namespace bidgate::policy {
namespace {

// Cards and classes break ties, since the numbering of hardware is an accident of history.
bool goes_before(const Piece& a, const Piece& b, const Order& order) {
  const Service& of_a = order.services[a.services.front()];
  const Service& of_b = order.services[b.services.front()];
  const auto key = [](const Piece& piece, const Service& service) {
    return std::tie(piece.request.gpus, piece.request, service.cards, service.volumes,
                    service.architecture, service.interconnect_group);
  };
  return key(a, of_a) > key(b, of_b);
}

// Past 64 groups in one order, some share a bit, and so keep apart from each other too.
void number_groups(std::vector<Piece>& pieces, const Order& order) {
  std::map<std::string_view, std::size_t> numbers;
  for (Piece& piece : pieces) {
    const std::string& name = order.services[piece.services.front()].interconnect_group;
    if (name.empty()) continue;
    piece.group = std::uint64_t{1} << (numbers.emplace(name, numbers.size()).first->second % 64);
  }
}

std::vector<Piece> pieces_of(const Order& order, const ClusterView& view,
                             const Overcommit& overcommit) {
  std::vector<Piece> singles;
  singles.reserve(order.services.size());
  for (std::uint32_t index = 0; index < order.services.size(); ++index) {
    const Service& service = order.services[index];
    singles.push_back(
        {replica_request(service, overcommit), service.count, other_cards(service, view), {index}});
  }
  if (singles.size() == 1) return singles;

  std::stable_sort(singles.begin(), singles.end(),
                   [&](const Piece& a, const Piece& b) { return goes_before(a, b, order); });
  std::vector<Piece> merged;
  for (Piece& piece : singles) {
    if (merged.empty() || goes_before(merged.back(), piece, order)) {
      merged.push_back(std::move(piece));
    } else {
      merged.back().count += piece.count;
      merged.back().services.push_back(piece.services.front());
    }
  }
  return merged;
}

void rank_cards(Piece& piece, const Service& service, const ClusterView& view,
                const Pricing& pricing) {
  const auto unsuited = std::ranges::count(piece.other_cards, kUnsuited);
  if (service.gpus == 0 || std::ssize(view.hardware) - unsuited < 2) return;
  std::vector<std::pair<Decimal, std::size_t>> rates;
  for (std::size_t index = 0; index < view.hardware.size(); ++index) {
    if (piece.other_cards[index] == kUnsuited) continue;
    rates.emplace_back(gpu_rate(priced_card(service, view.hardware[index], pricing), pricing),
                       index);
  }
  std::ranges::sort(rates);
  if (rates.front().first == rates.back().first) return;
  piece.dearness.resize(view.hardware.size());
  for (const auto& [rate, index] : rates) {
    piece.dearness[index] =
        std::ranges::lower_bound(rates, std::pair{rate, std::size_t{0}}) - rates.begin();
  }
}

// Of the leases that run, and those that open bids may become.
Resources largest_cpu_replica(const Trial& trial) {
  const auto& held = trial.held().cpu_replicas;
  return std::max(trial.view().demand.largest_cpu_replica,
                  held.empty() ? Resources{} : held.rbegin()->first);
}

std::vector<Opening> openings_for(const std::vector<Piece>& pieces, const Trial& trial) {
  std::vector<Opening> openings;
  openings.reserve(trial.node_count());
  const bool has_gpus = pieces.front().request.gpus > 0;
  // The smallest pieces are last, and are the likeliest to fit.
  const auto smallest_first = std::views::reverse(std::span(pieces));
  Resources least = pieces.front().request;
  for (const Piece& piece : pieces) least = least.at_most(piece.request);
  trial.for_each_node([&](NodeId id, const NodeView& node) {
    const std::int64_t gpus = available(node, &Resources::gpus);
    const std::int64_t cpu_millis = available(node, &Resources::cpu_millis);
    if (gpus < least.gpus || cpu_millis < least.cpu_millis || !node.eligible() ||
        available(node, &Resources::memory_bytes) < least.memory_bytes)
      return;
    for (const Piece& piece : smallest_first) {
      if (piece.request.gpus <= gpus && piece.request.cpu_millis <= cpu_millis &&
          piece.other_cards[node.hardware] != kUnsuited &&
          piece.request.memory_bytes <= available(node, &Resources::memory_bytes)) {
        Opening& opening = openings.emplace_back();
        opening.node = id;
        opening.hardware = node.hardware;
        // A node whose GPUs are all held or unhealthy is still no place for CPU work.
        opening.gpus = has_gpus ? gpus : node.idle_gpus();
        opening.cpu_millis = cpu_millis;
        break;
      }
    }
  });
  return openings;
}

}  // namespace

Problem::Problem(const Order& order, const Trial& trial, const Settings& settings, Effort effort)
    : order_(order),
      trial_(trial),
      effort_(effort),
      rooms_(view(), settings.reserve),
      max_stranded_per_gpu_(settings.reserve.per_idle_gpu.max_stranded_per_gpu),
      reserves_per_gpu_(1 +
                        static_cast<std::int64_t>(max_stranded_per_gpu_.attos() / Decimal::kOne)),
      pieces_(pieces_of(order, view(), settings.overcommit)) {
  number_groups(pieces_, order);
  for (Piece& piece : pieces_) {
    rank_cards(piece, order.services[piece.services.front()], view(),
               settings.pricing_for(order.owner));
  }
  const UpdateHeadroom& headroom = settings.reserve.update_headroom;
  const bool reserve_on = settings.reserve.per_idle_gpu.on();
  const bool headroom_on =
      headroom.cpu.value > 0 || headroom.memory.value > 0 || headroom.ephemeral_storage.value > 0;
  const bool has_cpu_only_piece = pieces_.back().request.gpus == 0;

  if (headroom_on && has_cpu_only_piece) rules_ |= kHeadroomRule;
  if (reserve_on && has_cpu_only_piece) rules_ |= kReserveRule;
  if (reserve_on && has_gpus()) rules_ |= kStrandRule;
  const Resources largest = largest_cpu_replica(trial);
  if (headroom.largest_replica && !has_gpus() && largest != Resources{}) {
    rules_ |= kSurgeRule;
    pieces_.push_back({largest, 1, std::vector<std::int64_t>(view().hardware.size()), {}});
  }

  openings_ = openings_for(pieces_, trial);
}

std::size_t Problem::piece_count(Rules rules) const {
  const bool drop_surge_copy = pieces_.back().surge_copy() && (rules & kSurgeRule) == 0;
  return pieces_.size() - (drop_surge_copy ? 1 : 0);
}

Share Problem::with(const Share& share, const Piece& piece, const NodeView& node,
                    std::int64_t replicas) const {
  Share result = share;
  if (replicas == 0) return result;
  (piece.surge_copy() ? result.surge : result.taken) += piece.request * replicas;
  std::int64_t other_cards = piece.other_cards[node.hardware] * node.slices;
  if (turns_on_devices(piece, node)) {
    const GpuPool pool = pool_for(piece, node);
    const std::int64_t gpus = piece.request.gpus * replicas;
    result.devices += Devices::capped(pool.amd ? gpus : 0, piece.group != 0 ? gpus : 0);
    result.groups |= piece.group;
    other_cards = pool.other_cards;
  }
  result.other_cards = std::max(result.other_cards, other_cards);
  return result;
}

GpuPool Problem::pool_for(const Piece& piece, const NodeView& node) const {
  const Service& service = order_.services[piece.services.front()];
  return gpu_pool(count_cards(service, view().hardware[node.hardware]), node);
}

std::int64_t Problem::room_among_devices(const Piece& piece, const NodeView& node,
                                         const Share& share, std::int64_t most) const {
  const std::int64_t gpus = piece.request.gpus;
  if (piece.group != 0) {
    const std::int64_t units = node.devices.available_rdma_units() - share.devices.rdma_units;
    most = (share.groups & piece.group) != 0 || units < gpus ? 0 : std::min<std::int64_t>(most, 1);
  }
  if (!node.two_vendors || gpus == 0) return most;
  const GpuPool pool = pool_for(piece, node);
  const std::int64_t amd = share.devices.amd_gpus;
  const std::int64_t left = pool.available - (pool.amd ? amd : share.taken.gpus - amd) -
                            std::max(pool.other_cards, share.other_cards);
  return gpus > std::min(left, pool.most_per_replica) ? 0 : std::min(most, left / gpus);
}

bool Problem::keeps(Rules rules, const Room& room, const Resources& share) const {
  if (share.pods == 0) return true;
  return ((rules & kHeadroomRule) == 0 || keeps_headroom(room, share)) &&
         ((rules & kReserveRule) == 0 || keeps_gpu_reserve(room, share)) &&
         ((rules & kStrandRule) == 0 || strands_few_gpus(room, share, max_stranded_per_gpu_));
}

std::int64_t Problem::most_allowed(Rules rules, const Piece& piece, const NodeView& node,
                                   const Share& share, std::int64_t most) const {
  most = room_for(piece, node, share, most);
  if (most == 0 || rules == 0 || piece.surge_copy()) return most;
  const Room room = rooms_.of(node);
  const auto allowed = [&](std::int64_t replicas) {
    return keeps(rules, room, share.taken + piece.request * replicas);
  };
  if (piece.request.gpus > 0) {
    // More GPUs can strand fewer, so no count rules out another.
    while (most > 0 && !allowed(most)) --most;
    return most;
  }
  if (allowed(most)) return most;
  std::int64_t good = 0;
  std::int64_t bad = most;
  while (bad - good > 1) {
    const std::int64_t middle = good + (bad - good) / 2;
    (allowed(middle) ? good : bad) = middle;
  }
  return good;
}

Placement Problem::by_service(const Solution& solution) const {
  struct Cursor {
    std::size_t member = 0;
    std::int64_t placed = 0;
  };
  std::vector<Cursor> cursors(pieces_.size());
  Placement placement;
  placement.reserve(solution.assignments.size());
  for (const Assignment& assignment : solution.assignments) {
    const Piece& piece = pieces_[assignment.service];
    Cursor& cursor = cursors[assignment.service];
    for (std::int64_t left = assignment.replicas; left > 0 && !piece.surge_copy();) {
      const std::uint32_t service = piece.services[cursor.member];
      const std::int64_t count = order_.services[service].count;
      const std::int64_t replicas = std::min(left, count - cursor.placed);
      placement.push_back({service, assignment.node, replicas});
      left -= replicas;
      cursor.placed += replicas;
      if (cursor.placed == count) cursor = {cursor.member + 1, 0};
    }
  }
  if (order_.services.size() > 1) std::ranges::stable_sort(placement, {}, &Assignment::service);
  return placement;
}

}  // namespace bidgate::policy
