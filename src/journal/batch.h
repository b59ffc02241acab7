#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "codec.h"

namespace bidgate::journal {

enum class Kind : std::uint8_t {
  // Rows of `events`.
  Checkpoint,
  Rules,
  Steer,
  Use,
  Node,
  NodeGone,
  Nodes,
  Lease,
  LeaseGone,
  Leases,
  Pod,
  PodGone,
  SomePods,
  Pods,
  Fresh,
  Status,
  StatusFailed,
  Sources,
  Tick,
  // For the other tables.
  Order,
  Check,
  Won,
  LeaseEnded,
  Holds,
};

inline constexpr std::array<std::string_view, 19> kEventNames{
    "checkpoint", "rules",      "steer",         "use",     "node",     "node_gone", "nodes",
    "lease",      "lease_gone", "leases",        "pod",     "pod_gone", "some_pods", "pods",
    "fresh",      "status",     "status_failed", "sources", "tick"};

inline bool changes_pods(Kind kind) {
  return kind == Kind::Pod || kind == Kind::PodGone || kind == Kind::Pods;
}

// All the pods, in pieces that each become a row.
using PodChunks = std::vector<std::string>;

// Records on their way to the writer, which stores all of them or none.
struct Batch {
  std::string entries;
  // One for each Pods or Checkpoint entry. The writer fills in those that are null.
  std::vector<std::shared_ptr<const PodChunks>> pods;
  Time time;  // Of the last entry.
  std::int64_t orders = 0;
  bool is_checkpoint = false;
  bool follows_on = true;  // False if it needs nothing before it.
  std::int64_t orders_lost_before = 0;

  // `write` encodes the body.
  template <typename Write>
  void add(Kind kind, Time now, Write write) {
    time = now;
    Encoder out(entries);
    out(kind, now);
    std::uint32_t size = 0;
    const std::size_t at = entries.size();
    entries.append(sizeof size, '\0');
    write(out);
    size = static_cast<std::uint32_t>(entries.size() - at - sizeof size);
    std::memcpy(&entries[at], &size, sizeof size);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::string_view rest = entries; !rest.empty();) {
      Decoder in(rest);
      const auto kind = in.take<Kind>();
      const auto when = in.take<Time>();
      std::uint32_t size = 0;
      std::memcpy(&size, in.rest().data(), sizeof size);
      visit(kind, when, in.rest().substr(sizeof size, size));
      rest = in.rest().substr(sizeof size + size);
    }
  }

  std::int64_t bytes() const {
    std::int64_t sum = std::ssize(entries);
    for (const auto& chunks : pods) {
      if (!chunks) continue;
      for (const std::string& chunk : *chunks) sum += std::ssize(chunk);
    }
    return sum;
  }
};

}  // namespace bidgate::journal
