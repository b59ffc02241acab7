#include <algorithm>
#include <map>

#include "bidgate/akash/order_json.h"
#include "bidgate/akash/sdl.h"
#include "profile.h"

namespace bidgate::akash {
namespace {

using text::JsonWriter;

// One entry of one group.
struct Placed {
  const SdlGroup* group;
  const SdlEntry* entry;
  const Service* service;
};

void write_exposure(JsonWriter& json, const Placed& placed) {
  json.begin_array("expose").begin_object().begin_array("to");
  // One with an IP counts as two endpoints.
  const std::int64_t ips = placed.service->ips;
  for (std::int64_t i = 0; i < placed.service->endpoints - ips; ++i) {
    json.begin_object().member("global", true);
    if (i < ips) json.member("ip", placed.entry->ips[static_cast<std::size_t>(i)]);
    json.end_object();
  }
  json.end_array().end_object().end_array();
}

void write_gpus(JsonWriter& json, const Service& service) {
  std::map<std::string, std::vector<Card>> by_vendor;
  for (const Card& card : service.cards) by_vendor[card.vendor].push_back(card);
  json.begin_object("gpu").member("units", service.gpus);
  json.begin_object("attributes").begin_object("vendor");
  for (const auto& [vendor, cards] : by_vendor) {
    json.begin_array(vendor);
    for (const Card& card : cards) write_card(json, card);
    json.end_array();
  }
  json.end_object();
  if (service.interconnect_group == sdl::kUnnamedGroup) {
    json.begin_array("interconnect").end_array();
  } else if (!service.interconnect_group.empty()) {
    json.begin_object("interconnect").member("group", service.interconnect_group).end_object();
  }
  json.end_object().end_object();
}

void write_resources(JsonWriter& json, const Placed& placed) {
  const Service& service = *placed.service;
  json.begin_object("resources");
  json.begin_object("cpu").member("units", format_cpus(service.cpu_millis));
  if (!service.architecture.empty()) {
    json.begin_object("attributes").member("arch", service.architecture).end_object();
  }
  json.end_object();
  json.begin_object("memory").member("size", service.memory_bytes).end_object();
  if (service.gpus > 0) write_gpus(json, service);
  json.begin_array("storage");
  for (std::size_t i = 0; i < service.volumes.size(); ++i) {
    const Volume& volume = service.volumes[i];
    json.begin_object().member("name", placed.entry->volumes[i]).member("size", volume.bytes);
    if (volume.storage_class != kEphemeralClass) {
      json.begin_object("attributes").member("class", volume.storage_class);
      json.member("persistent", volume.persistent()).end_object();
    }
    json.end_object();
  }
  json.end_array().end_object();
}

void write_placement(JsonWriter& json, const Draft& draft) {
  if (!std::ranges::all_of(draft.order.services, &std::string::empty,
                           &Service::interconnect_group)) {
    json.begin_object("attributes").member(sdl::kInterconnectAttribute, "true").end_object();
  }
  std::map<std::string, Decimal> amounts;
  for (const SdlEntry& entry : draft.entries) amounts[entry.profile] = entry.amount;
  json.begin_object("pricing");
  for (const auto& [profile, amount] : amounts) {
    json.begin_object(profile).member("denom", draft.order.denom);
    json.member("amount", amount.str()).end_object();
  }
  json.end_object();
}

// Many merged services would pass the reader's limit on a name. The first is unique in its group,
// and the count tells it from the same service in another group.
std::string short_name(const Draft& draft, std::size_t index) {
  std::string name = service_name(draft, index);
  if (name.size() <= kMaxNameBytes) return name;
  const std::vector<std::string>& services = draft.entries[index].services;
  const std::string rest = "+" + std::to_string(services.size() - 1);
  return services.front().substr(0, kMaxNameBytes - rest.size()) + rest;
}

}  // namespace

std::string write_sdl(const std::vector<SdlGroup>& groups) {
  std::map<std::string, std::vector<Placed>> services;
  std::map<std::string, Placed> profiles;
  for (const SdlGroup& group : groups) {
    for (std::size_t i = 0; i < group.draft.entries.size(); ++i) {
      const Placed placed{&group, &group.draft.entries[i], &group.draft.order.services[i]};
      services[short_name(group.draft, i)].push_back(placed);
      profiles.emplace(placed.entry->profile, placed);
    }
  }

  // Entries are merged already, and version 2.0 leaves them as they are.
  JsonWriter json;
  json.begin_object().member("version", "2.0").begin_object("services");
  for (const auto& [name, places] : services) {
    write_exposure(json.begin_object(name), places.front());
    json.end_object();
  }
  json.end_object().begin_object("profiles").begin_object("compute");
  for (const auto& [name, placed] : profiles) {
    write_resources(json.begin_object(name), placed);
    json.end_object();
  }
  json.end_object().begin_object("placement");
  for (const SdlGroup& group : groups) {
    write_placement(json.begin_object(group.name), group.draft);
    json.end_object();
  }
  json.end_object().end_object().begin_object("deployment");
  for (const auto& [name, places] : services) {
    json.begin_object(name);
    for (const Placed& placed : places) {
      json.begin_object(placed.group->name).member("profile", placed.entry->profile);
      json.member("count", placed.service->count).end_object();
    }
    json.end_object();
  }
  return json.end_object().end_object().take();
}

}  // namespace bidgate::akash
