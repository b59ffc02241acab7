#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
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
  Chain,
  // For the other tables.
  Order,
  Check,
  Won,
  NotWon,
  LeaseEnded,
  Holds,
};

inline constexpr std::array<std::string_view, 20> kEventNames{
    "checkpoint", "rules",      "steer",         "use",     "node",     "node_gone", "nodes",
    "lease",      "lease_gone", "leases",        "pod",     "pod_gone", "some_pods", "pods",
    "fresh",      "status",     "status_failed", "sources", "tick",     "chain"};

// The events that are stored just as they are.
template <typename Event>
struct Plain {
  Kind kind;
};
inline constexpr std::tuple kPlainEvents{Plain<cluster::NodeSeen>{Kind::Node},
                                         Plain<cluster::NodeGone>{Kind::NodeGone},
                                         Plain<cluster::LeaseSeen>{Kind::Lease},
                                         Plain<cluster::LeaseGone>{Kind::LeaseGone},
                                         Plain<cluster::PodSeen>{Kind::Pod},
                                         Plain<cluster::PodGone>{Kind::PodGone},
                                         Plain<cluster::StatusFetched>{Kind::Status},
                                         Plain<cluster::StatusFailed>{Kind::StatusFailed},
                                         Plain<cluster::NodesListed>{Kind::Nodes},
                                         Plain<cluster::Fresh>{Kind::Fresh},
                                         Plain<cluster::Tick>{Kind::Tick},
                                         Plain<cluster::ChainRead>{Kind::Chain}};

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
    out(static_cast<int>(kind), now);
    out.nest([&] { write(out); });
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (Decoder in(entries); in.goes_on();) {
      const auto kind = static_cast<Kind>(in.take<int>());
      const auto when = in.take<Time>();
      visit(kind, when, in.take<std::string_view>());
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
