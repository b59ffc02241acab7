#include "event_reader.h"

#include <algorithm>
#include <utility>

#include "bidgate/model/input_error.h"
#include "pod_chunks.h"

namespace bidgate::journal {

std::optional<Record> EventReader::read(std::string_view name, std::string_view body) {
  const auto index = std::ranges::find(kEventNames, name) - kEventNames.begin();
  if (index == std::ssize(kEventNames)) throw Trouble::damaged("an event is of no known kind");
  Decoder in(body);
  switch (static_cast<Kind>(index)) {
    case Kind::Checkpoint: {
      auto point = in.record<Checkpoint>();
      require_valid(point.memory);
      point.pods = take_pods();
      point.sources = completed(point.sources);
      return point;
    }
    case Kind::Rules:
      return Configured{in.take<std::string>()};
    case Kind::Steer:
      return Steered{in.record<Pod>()};
    case Kind::Node:
      return in.record<cluster::NodeSeen>();
    case Kind::NodeGone:
      return in.take<cluster::NodeGone>();
    case Kind::Nodes:
      return cluster::NodesListed{in.record<std::vector<Node>>()};
    case Kind::Lease:
      return in.take<cluster::LeaseSeen>();
    case Kind::LeaseGone:
      return in.take<cluster::LeaseGone>();
    case Kind::Leases: {
      const auto table = std::make_shared<cluster::LeaseTable>();
      for (const Lease& lease : in.take<std::vector<Lease>>()) table->put(lease);
      return cluster::LeasesListed{table};
    }
    case Kind::Pod:
      return in.record<cluster::PodSeen>();
    case Kind::PodGone:
      return in.take<cluster::PodGone>();
    case Kind::SomePods:
      decode_pods(body, *pods_);
      return std::nullopt;
    case Kind::Pods:
      return cluster::PodsListed{take_pods()};
    case Kind::Fresh:
      return in.take<cluster::Fresh>();
    case Kind::Status:
      return in.take<cluster::StatusFetched>();
    case Kind::StatusFailed:
      return cluster::StatusFailed{};
    case Kind::Sources:
      return cluster::SourcesChanged{completed(in.take<policy::Sources>())};
    case Kind::Tick:
      return cluster::Tick{};
    default:
      return std::nullopt;
  }
}

std::shared_ptr<cluster::PodTable> EventReader::take_pods() {
  return std::exchange(pods_, std::make_shared<cluster::PodTable>());
}

// A null list stands for the one before.
policy::Sources EventReader::completed(policy::Sources sources) {
  for (const auto list : {&policy::Sources::allow_list, &policy::Sources::deny_list}) {
    auto& value = (sources.*list).value;
    if (value && !*value) value = (sources_.*list).value;
  }
  return sources_ = std::move(sources);
}

void require_valid(const cluster::SavedState& memory) {
  try {
    for (const cluster::SavedHold& hold : memory.holds) {
      validate(hold.order);
      if (!hold.asked.empty()) validate({.services = hold.asked});
      for (const cluster::SavedHold::Spot& spot : hold.spots) {
        if (spot.service >= hold.order.services.size() || spot.replicas < 1 ||
            spot.replicas > hold.order.services[spot.service].count) {
          throw InputError("a hold does not match its order");
        }
      }
    }
    if (!std::ranges::all_of(memory.gpus, &policy::GpuHistory::valid) ||
        !std::ranges::is_sorted(memory.gpus, {}, &policy::GpuHistory::model)) {
      throw InputError("what was learnt of the GPUs is out of range");
    }
  } catch (const InputError& error) {
    throw Trouble::damaged(error.what());
  }
}

}  // namespace bidgate::journal
