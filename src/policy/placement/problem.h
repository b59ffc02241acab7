#pragma once

// An order as the placement algorithms see it.

#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/policy/decide.h"
#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/placement.h"
#include "bidgate/policy/reserve.h"

namespace bidgate::policy {

// The rules that a placement must keep, besides fitting.
using Rules = unsigned;
inline constexpr Rules kHeadroomRule = 1U;
inline constexpr Rules kReserveRule = 2U;
inline constexpr Rules kStrandRule = 4U;
inline constexpr Rules kSurgeRule = 8U;  // Room stays for one more of the largest replica.

// Replicas that are interchangeable, from one service or several.
struct Piece {
  Resources request;
  std::int64_t count = 0;
  std::vector<std::int64_t> other_cards;  // As other_cards() gives them.
  std::vector<std::uint32_t> services;    // None for the surge copy.
  // By hardware: how many others that suit the piece have a cheaper card. Empty if none has.
  std::vector<std::int64_t> dearness;
  std::uint64_t group = 0;  // The bit of its interconnect group, if it has one.

  std::int64_t dearness_of(std::uint32_t hardware) const {
    return dearness.empty() ? 0 : dearness[hardware];
  }
  bool surge_copy() const { return services.empty(); }
};

// All that the order puts on one node.
struct Share {
  Resources taken;
  Resources surge;  // Kept free for the surge copy. It must fit, but no rule judges it.
  // A pod cannot choose among a node's models, so the cards that it would not take count as the
  // first to be free.
  std::int64_t other_cards = 0;
  Devices devices;           // Only those that can run out before the rest.
  std::uint64_t groups = 0;  // The interconnect groups that have a replica here.
};

// A placement of pieces: Assignment::service is an index into Problem::pieces().
struct Solution {
  enum class Status : std::uint8_t { Placed, Impossible, GaveUp };

  Status status = Status::Impossible;
  Placement assignments;

  bool placed() const { return status == Status::Placed; }
};

// One field of node.available(). Passes over all nodes use this, which is three times quicker.
inline std::int64_t available(const NodeView& node, std::int64_t Resources::* field) {
  return std::max<std::int64_t>(
      node.allocatable.*field - node.used.*field - node.pending.*field - node.held.*field, 0);
}

// A node, with what ranks it close at hand: most nodes are passed over on these figures alone.
struct Opening {
  NodeId node = 0;
  std::uint32_t hardware = 0;
  std::int64_t gpus = 0;  // Those available, or for an order without GPUs, those idle.
  std::int64_t cpu_millis = 0;
};

class Problem {
 public:
  Problem(const Order& order, const Trial& trial, const Settings& settings,
          Effort effort = Effort::Full);

  const Trial& trial() const { return trial_; }
  const ClusterView& view() const { return trial_.view(); }
  const NodeView& node(NodeId id) const { return trial_.node(id); }
  const Order& order() const { return order_; }
  Effort effort() const { return effort_; }
  const Rooms& rooms() const { return rooms_; }
  Decimal max_stranded_per_gpu() const { return max_stranded_per_gpu_; }
  bool has_gpus() const { return pieces_.front().request.gpus > 0; }

  // The rules that are on, and could refuse this order.
  Rules rules() const { return rules_; }

  // Largest first, so the order of the services never matters. Any surge copy is last.
  const std::vector<Piece>& pieces() const { return pieces_; }
  std::size_t piece_count(Rules rules) const;

  // The nodes with the hardware, GPUs, CPU and memory for one of some piece. No other matters.
  const std::vector<Opening>& openings() const { return openings_; }

  // How many more of the piece fit beside the share, up to `most`.
  std::int64_t room_for(const Piece& piece, const NodeView& node, const Share& share,
                        std::int64_t most) const {
    const std::int64_t other_cards = piece.other_cards[node.hardware];
    if (!node.eligible() || other_cards == kUnsuited) return 0;
    const auto limit_by = [&](std::int64_t Resources::* field, std::int64_t unusable) {
      const std::int64_t each = piece.request.*field;
      const std::int64_t room =
          available(node, field) - share.taken.*field - share.surge.*field - unusable;
      // Multiplying first spares most divisions.
      if (each > 0 && Int128{each} * most > room) most = room < each ? 0 : room / each;
    };
    limit_by(&Resources::pods, 0);
    limit_by(&Resources::gpus,
             node.two_vendors ? 0 : std::max(other_cards * node.slices, share.other_cards));
    limit_by(&Resources::cpu_millis, 0);
    limit_by(&Resources::memory_bytes, 0);
    limit_by(&Resources::ephemeral_storage_bytes, 0);
    return turns_on_devices(piece, node) ? room_among_devices(piece, node, share, most) : most;
  }

  // Whether Resources alone cannot tell if the piece fits.
  static bool turns_on_devices(const Piece& piece, const NodeView& node) {
    return piece.group != 0 || (node.two_vendors && piece.request.gpus > 0);
  }

  Share with(const Share& share, const Piece& piece, const NodeView& node,
             std::int64_t replicas) const;

  bool keeps(Rules rules, const Room& room, const Resources& share) const;

  // Whether the GPU reserve would let an order of one such replica onto the node.
  bool may_lease(const Room& room, const Resources& replica) const {
    // A replica within its GPUs' allowance cannot strand too many, which spares the exact test.
    const std::int64_t gpus = replica.gpus * reserves_per_gpu_;
    const auto within = [&](std::int64_t Resources::* field) {
      return room.guarded.*field == 0 || Int128{room.guarded.*field} * gpus >= replica.*field;
    };
    return (within(&Resources::cpu_millis) && within(&Resources::memory_bytes)) ||
           strands_few_gpus(room, replica, max_stranded_per_gpu_);
  }

  // The most of the piece, up to `most`, that can join the share and keep the rules.
  std::int64_t most_allowed(Rules rules, const Piece& piece, const NodeView& node,
                            const Share& share, std::int64_t most) const;

  Placement by_service(const Solution& solution) const;

 private:
  GpuPool pool_for(const Piece& piece, const NodeView& node) const;
  std::int64_t room_among_devices(const Piece& piece, const NodeView& node, const Share& share,
                                  std::int64_t most) const;

  const Order& order_;
  Trial trial_;
  Effort effort_;
  Rooms rooms_;
  Decimal max_stranded_per_gpu_;
  std::int64_t reserves_per_gpu_;  // Its own, and those of the GPUs that it may strand.
  std::vector<Piece> pieces_;
  Rules rules_ = 0;
  std::vector<Opening> openings_;
};

// Which of the nodes that keep the rules to take.
enum class Preference : std::uint8_t {
  CheapestCard,  // And then the least GPU loss.
  LeastGpuLoss,
  MostCpu,  // Cheaper, and the nearest miss when a decline is being explained.
};

// It starts from as much of the plan as is allowed. That is by service, as in a Decision.
Solution place_greedily(const Problem& problem, Rules rules, Preference preference,
                        std::span<const Assignment> plan);

// Thrown where a brief search would give up, since no part of the decision can then be trusted.
struct SearchTooLong : std::exception {};

// Finds a placement if there is one, unless it gives up at its bound.
Solution search(const Problem& problem, Rules rules);

// The greedy pass, and then the search if it is needed.
Solution solve(const Problem& problem, Rules rules, Preference preference,
               std::span<const Assignment> plan = {});

}  // namespace bidgate::policy
