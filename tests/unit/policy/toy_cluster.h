#pragma once

// A cluster of a few tiny machines, which judges an order by what the rules are for, and not by
// their formulas: it starts pods, and counts how many more would start. It shares no code with the
// policy.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace bidgate::toy {

enum Kind : std::uint8_t { Cpu, Memory, Gpus, Slots };
using Size = std::array<int, 4>;

struct Machine {
  Size size{};
  int broken_gpus = 0;  // Not in `size`, but they will be back.
  std::string model;
  bool cordoned = false;
  bool has_storage = false;
  Size running{};
  std::vector<Size> open_bids;
};

struct Replica {
  Size size{};
  std::string model;
  bool needs_storage = false;

  bool operator==(const Replica&) const = default;
};

struct Promises {
  Size for_each_gpu{};
  int stranded_halves_per_gpu = 0;
  Size headroom{};
  Size surge{};  // A pod that must still start somewhere, unless it is empty.
};

// Takes the pod's size from `room`, if it is there.
inline bool start(const Size& pod, Size& room) {
  for (std::size_t kind = 0; kind < room.size(); ++kind) {
    if (pod[kind] > 0 && pod[kind] > room[kind]) return false;
  }
  for (std::size_t kind = 0; kind < room.size(); ++kind) room[kind] -= pod[kind];
  return true;
}

inline Size plus(Size size, const Size& more, int times = 1) {
  for (std::size_t kind = 0; kind < size.size(); ++kind) size[kind] += more[kind] * times;
  return size;
}

// How many pods of this size start, one after another, up to `most`.
inline int how_many_start(const Size& pod, Size room, int most) {
  int started = 0;
  while (started < most && start(pod, room)) ++started;
  return started;
}

class Cluster {
 public:
  Cluster(std::vector<Machine> machines, Promises promises)
      : machines_(std::move(machines)), promises_(promises) {}

  // Whether replica i may go on machine where[i].
  bool allows(const std::vector<Replica>& replicas, const std::vector<std::size_t>& where) {
    std::vector<Size> shares(machines_.size());
    for (std::size_t i = 0; i < replicas.size(); ++i) {
      if (!runs(replicas[i], where[i], shares[where[i]])) return false;
      shares[where[i]] = plus(shares[where[i]], replicas[i].size);
    }
    return keeps_promises(shares);
  }

  bool has_room(const std::vector<Replica>& replicas) {
    return try_every_way(replicas, std::vector<Size>(machines_.size()), false);
  }
  bool may_take(const std::vector<Replica>& replicas) {
    return try_every_way(replicas, std::vector<Size>(machines_.size()), true);
  }

 private:
  // Each GPU is lent in this many slices, so that every reserve of up to 6 is cut evenly.
  static constexpr int kSlices = 60;

  // The machine once the bids whose bits are set have won, and the others have lost.
  Size room_on(std::size_t index, unsigned winners = ~0U) const {
    const Machine& machine = machines_[index];
    Size room = plus(machine.size, machine.running, -1);
    for (std::size_t bid = 0; bid < machine.open_bids.size(); ++bid) {
      if ((winners >> bid & 1U) != 0) room = plus(room, machine.open_bids[bid], -1);
    }
    return room;
  }

  bool runs(const Replica& replica, std::size_t index, const Size& beside) const {
    const Machine& machine = machines_[index];
    Size room = plus(room_on(index), beside, -1);
    return !machine.cordoned && (machine.has_storage || !replica.needs_storage) &&
           (replica.size[Gpus] == 0 || replica.model == machine.model) && start(replica.size, room);
  }

  // The pod that each of the machine's GPUs waits for: as promised, or as large as all could have.
  Size expected_pod(const Machine& machine) const {
    if (promises_.for_each_gpu == Size{}) return {};
    const int gpus = machine.size[Gpus] + machine.broken_gpus;
    Size pod = promises_.for_each_gpu;
    for (const Kind kind : {Cpu, Memory}) {
      while (pod[kind] * gpus > machine.size[kind]) --pod[kind];
    }
    pod[Slots] = 1;
    return pod;
  }

  int slices_that_nobody_can_lease(const Machine& machine, const Size& room) const {
    const int idle = std::max(room[Gpus] + machine.broken_gpus, 0) * kSlices;
    const Size in_slices = plus({}, plus(room, promises_.headroom, -1), kSlices);
    return idle - how_many_start(expected_pod(machine), in_slices, idle);
  }

  bool keeps_promises(const Machine& machine, const Size& before, const Size& share) const {
    Size after = plus(before, share, -1);
    const int stranded = slices_that_nobody_can_lease(machine, after);
    if (share[Gpus] == 0) return stranded == 0 && start(promises_.headroom, after);
    return stranded - slices_that_nobody_can_lease(machine, before) <=
           share[Gpus] * promises_.stranded_halves_per_gpu * kSlices / 2;
  }

  bool keeps_promises_whoever_wins(std::size_t index, const Size& share) {
    const auto [known, is_new] = verdicts_.try_emplace({index, share}, true);
    const Machine& machine = machines_[index];
    for (unsigned winners = 0; is_new && winners < 1U << machine.open_bids.size(); ++winners) {
      known->second = known->second && keeps_promises(machine, room_on(index, winners), share);
    }
    return known->second;
  }

  bool keeps_promises(const std::vector<Size>& shares) {
    bool can_surge = promises_.surge == Size{};
    for (std::size_t index = 0; index < shares.size(); ++index) {
      const Size& share = shares[index];
      if (share != Size{} && !keeps_promises_whoever_wins(index, share)) return false;
      can_surge = can_surge || share[Gpus] > 0 || runs({promises_.surge}, index, share);
    }
    return can_surge;
  }

  bool try_every_way(std::span<const Replica> left, std::vector<Size> shares, bool promised,
                     std::size_t first_machine = 0) {
    if (left.empty()) return !promised || keeps_promises(shares);
    const Replica& replica = left.front();
    // Equal replicas in another order would be the same placement.
    const bool twin_next = left.size() > 1 && left[1] == replica;
    for (std::size_t index = first_machine; index < shares.size(); ++index) {
      if (!runs(replica, index, shares[index])) continue;
      std::vector<Size> next = shares;
      next[index] = plus(next[index], replica.size);
      if (try_every_way(left.subspan(1), std::move(next), promised, twin_next ? index : 0))
        return true;
    }
    return false;
  }

  std::vector<Machine> machines_;
  Promises promises_;
  std::map<std::pair<std::size_t, Size>, bool> verdicts_;
};

}  // namespace bidgate::toy
