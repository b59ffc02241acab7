#include "event_reader.h"

#include <algorithm>
#include <boost/mp11/tuple.hpp>
#include <utility>

#include "bidgate/model/input_error.h"
#include "pod_chunks.h"

namespace bidgate::journal {
namespace {

std::optional<Record> read_plain_event(Kind kind, Decoder in) {
  std::optional<Record> record;
  boost::mp11::tuple_for_each(kPlainEvents, [&]<typename Event>(Plain<Event> plain) {
    if (plain.kind == kind) record.emplace(cluster::Event(in.record<Event>()));
  });
  return record;
}

}  // namespace

std::optional<Record> EventReader::read(std::string_view name, std::string_view body) {
  const auto index = std::ranges::find(kEventNames, name) - kEventNames.begin();
  if (index == std::ssize(kEventNames)) throw Trouble::damaged("an event is of no known kind");
  const auto kind = static_cast<Kind>(index);
  Decoder in = Decoder::of_blob(body);
  switch (kind) {
    case Kind::Checkpoint: {
      auto point = in.record<Checkpoint>();
      require_valid(point.memory);
      point.pods = take_pods();
      point.sources = completed(point.sources);
      return point;
    }
    case Kind::Rules:
      return in.record<Configured>();
    case Kind::Steer:
      return in.record<Steered>();
    case Kind::Leases: {
      const auto table = std::make_shared<cluster::LeaseTable>();
      for (const Lease& lease : in.record<std::vector<Lease>>()) table->put(lease);
      return cluster::LeasesListed{table};
    }
    case Kind::SomePods:
      decode_pods(in, *pods_);
      return std::nullopt;
    case Kind::Pods:
      return cluster::PodsListed{take_pods()};
    case Kind::Sources: {
      auto changed = in.record<cluster::SourcesChanged>();
      changed.sources = completed(std::move(changed.sources));
      return changed;
    }
    default:
      return read_plain_event(kind, in);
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
