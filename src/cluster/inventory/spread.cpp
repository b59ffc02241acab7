#include "spread.h"

#include <functional>
#include <utility>

#include "bidgate/policy/placement.h"
#include "pod_needs.h"

namespace bidgate::cluster {
namespace {

std::uint64_t rank_of(std::uint64_t pod, std::uint64_t node, bool has_gpus) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return ((pod ^ node) * kGoldenRatio >> 2) | (std::uint64_t{has_gpus} << 62);
}

}  // namespace

std::uint64_t Spread::hash_of(std::string_view name) {
  return std::hash<std::string_view>{}(name);
}

void Spread::name_node(NodeId id, std::string_view name) {
  if (id == hosts_.size()) hosts_.emplace_back();
  hosts_[id].hash = hash_of(name);
  note_gain(id);
}

void Spread::survey(const policy::ClusterView& view) {
  for (NodeId id = 0; id < hosts_.size(); ++id) {
    const policy::NodeView& node = view.nodes[id];
    Host& host = hosts_[id];
    const Resources room = room_for_pods(node);
    const bool has_gpus = node.installed_gpus > 0;
    if (!room.fits_in(host.room) || node.hardware != host.hardware || has_gpus != host.has_gpus) {
      note_gain(id);
    }
    host = {host.hash, room, node.hardware, has_gpus, host.gained};
  }
}

std::optional<NodeId> Spread::place(Guest& guest, const policy::ClusterView& view) {
  Choice best;
  const auto consider = [&](NodeId id) {
    const Host& host = hosts_[id];
    const std::uint64_t rank = rank_of(guest.hash, host.hash, host.has_gpus);
    if (rank >= best.rank || !guest.request.fits_in(host.room)) return;
    const std::int64_t other_cards = guest.other_cards[host.hardware];
    if (other_cards != policy::kUnsuited &&
        (guest.request + Resources{.gpus = other_cards * view.nodes[id].slices})
            .fits_in(room_for_pods(view.nodes[id]))) {
      best = {rank, id};
    }
  };

  if (guest.last && guest.last->node) consider(*guest.last->node);
  if (guest.last && best.rank == guest.last->rank) {
    for (const NodeId id : gained_) consider(id);
  } else {
    for (NodeId id = 0; id < hosts_.size(); ++id) consider(id);
  }
  if (guest.last && guest.last->node != best.node) forget(guest);
  guest.last = best;
  return best.node;
}

void Spread::end_pass() {
  for (const NodeId id : gained_) hosts_[id].gained = false;
  gained_.clear();
}

void Spread::forget(Guest& guest) {
  if (guest.last && guest.last->node) note_gain(*guest.last->node);
  guest.last.reset();
}

void Spread::note_gain(NodeId id) {
  if (!std::exchange(hosts_[id].gained, true)) gained_.push_back(id);
}

}  // namespace bidgate::cluster
