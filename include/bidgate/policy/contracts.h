#pragma once

// GPUs that stay idle for an owner with a contract.

#include <map>
#include <string_view>
#include <vector>

#include "bidgate/policy/settings.h"
#include "bidgate/policy/trial.h"

namespace bidgate::policy {

// One line of a contract's keep_gpus. The names point into the settings.
struct Commitment {
  std::string_view owner;
  std::string_view model;
  std::int64_t gpus = 0;
  std::int64_t running = 0;
  std::int64_t held = 0;  // By the owner's open bids. They are the owner's if those win or lose.

  std::int64_t outstanding() const { return std::max<std::int64_t>(gpus - running - held, 0); }
};

std::vector<Commitment> commitments(const Trial& trial, const Contracts& contracts);

// Idle GPUs on one node, with their reserve.
struct KeptRoom {
  std::size_t commitment = 0;
  NodeId node = 0;
  Resources amounts;
  Resources lacking;  // Of their reserve.
  Devices devices;
};

using Taken = std::map<NodeId, Resources>;

// Each commitment gets as few nodes as will hold it, so that its owner can lease large replicas.
// If there are too few GPUs for all, those of `first` are served first.
std::vector<KeptRoom> kept_room(const std::vector<Commitment>& all, std::string_view first,
                                const Trial& trial, const Reserves& reserves, Taken taken = {});

}  // namespace bidgate::policy
