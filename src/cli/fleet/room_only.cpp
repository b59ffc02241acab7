#include "room_only.h"

#include <chrono>

#include "bidgate/akash/provider_status.h"

namespace bidgate::cli {
namespace {

// Any GPU will do, and any price.
Draft room_of(Draft draft) {
  for (Service& service : draft.order.services) service.cards.clear();
  for (SdlEntry& entry : draft.entries) entry.amount = Decimal{1};
  draft.order.max_price = sdl_max_price(draft);
  draft.order.denom = "uact";
  return draft;
}

}  // namespace

RoomOnly::RoomOnly(std::string_view status) {
  const akash::StatusReport report = akash::parse_provider_status(status);
  Hardware hardware;
  for (const auto& [name, bytes] : report.status.available_storage_bytes) {
    hardware.storage_classes.push_back(name);
  }
  view_.sources.storage_bytes = {true, false, report.status.available_storage_bytes};
  const std::uint32_t without_gpus = policy::intern(view_, hardware);
  hardware.cards = {{{"", "unknown"}, kChainMax.gpus}};  // A replica gets no more than are listed.
  const std::uint32_t with_gpus = policy::intern(view_, hardware);

  for (const akash::ProviderNode& node : report.nodes) {
    policy::NodeView& added = view_.nodes.emplace_back();
    added.exclusion = Exclusion::None;
    added.hardware =
        std::max(node.allocatable.gpus, node.available.gpus) > 0 ? with_gpus : without_gpus;
    added.installed_gpus = node.available.gpus;
    added.allocatable = node.available;
    added.allocatable.pods = kMaxReplicas;
    added.devices.allocatable.rdma_units = Devices::kMost;
  }
  settings_.pricing = {{}, {}, {}, {}, {}, {}, {{"unknown", Decimal{}}}};
}

std::vector<policy::Reason> RoomOnly::reasons(const Draft& draft) const {
  std::vector<policy::Reason> reasons =
      advice::check(room_of(draft), {view_, settings_}).decision.reasons;
  // An order for GPUs where there are none is priced at a default rate.
  std::erase_if(reasons, [](const policy::Reason& reason) {
    return reason.code == policy::ReasonCode::PriceTooLow;
  });
  return reasons;
}

advice::Suggestions RoomOnly::changes_that_fit(const Draft& draft) const {
  using Clock = std::chrono::steady_clock;
  const auto in_time = [end = Clock::now() + std::chrono::seconds(2)] {
    return Clock::now() < end;
  };
  advice::Suggestions changes = advice::suggest(room_of(draft), {view_, settings_, {}, in_time});
  for (advice::Suggestion& one : changes.found) {
    Draft& changed = one.draft;
    changed.entries = draft.entries;
    changed.order.denom = draft.order.denom;
    changed.order.max_price = sdl_max_price(changed);
    for (std::size_t i = 0; i < draft.order.services.size(); ++i) {
      changed.order.services[i].cards = draft.order.services[i].cards;
    }
  }
  return changes;
}

advice::Capacity RoomOnly::capacity() const {
  return advice::capacity({view_, settings_});
}

}  // namespace bidgate::cli
