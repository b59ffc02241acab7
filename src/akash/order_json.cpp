#include "bidgate/akash/order_json.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/text/strings.h"

namespace bidgate::akash {
namespace {

using text::Field;
using text::JsonWriter;

constexpr std::string_view kAny = "*";

std::string_view short_text(const Field& field, std::string_view text) {
  if (text.size() > kMaxNameBytes) {
    field.fail(fmt::format("a name is at most {} bytes long", kMaxNameBytes));
  }
  return text::trim(text);
}

std::string_view name_in(const Field& field) {
  return field ? short_text(field, field.string()) : std::string_view();
}

std::string_view open_if_any(std::string_view name) {
  return name == kAny ? std::string_view() : name;
}

std::string_view any_if_open(std::string_view name) {
  return name.empty() ? kAny : name;
}

Card read_card(std::string_view vendor, const Field& card) {
  return {.vendor = text::lower(open_if_any(vendor)),
          .model = text::lower(open_if_any(name_in(card["model"]))),
          .ram = std::string(open_if_any(name_in(card["ram"]))),
          .interface = text::lower(open_if_any(name_in(card["interface"])))};
}

std::vector<Card> read_cards(const Field& vendors) {
  std::vector<Card> cards;
  for (const Field& vendor : vendors.members()) {
    const std::string_view name = short_text(vendors, vendor.key());
    if (!vendor.value().is_list()) {
      cards.push_back(read_card(name, vendor));
    } else if (vendor.value().items.empty()) {
      cards.push_back({.vendor = text::lower(open_if_any(name))});
    } else {
      for (const Field& card : vendor.items()) cards.push_back(read_card(name, card));
    }
    if (cards.size() > kMaxCards) {
      vendors.fail(fmt::format("a service names at most {} kinds of card", kMaxCards));
    }
  }
  return cards;
}

void read_gpu_attributes(const Field& attributes, Service& service) {
  service.cards = read_cards(attributes["vendor"]);
  if (const Field interconnect = attributes["interconnect"]) {
    service.interconnect_group = read_interconnect_group(interconnect["group"]);
  }
}

// A class is the end of a node's label. Text that cannot be one is a slip, and no lack of room.
bool can_end_a_label(std::string_view name) {
  constexpr std::string_view kPunctuation = "-_.";
  const auto inner = [&](char c) { return kPunctuation.find(c) != std::string_view::npos; };
  const auto allowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || inner(c);
  };
  return std::ranges::all_of(name, allowed) && !inner(name.front()) && !inner(name.back());
}

Volume read_volume(const Field& volume) {
  const Field field = volume["class"];
  const std::string_view name = name_in(field);
  std::string storage_class = text::lower(name.empty() ? kEphemeralClass : name);
  if (!can_end_a_label(storage_class)) {
    field.fail(text::in_quotes(name) + " is not the name of a storage class, such as beta3");
  }
  return {std::move(storage_class), volume["size"].integer()};
}

Service read_service(const Field& entry) {
  Service service;
  service.cpu_millis = entry["cpu"].integer();
  service.memory_bytes = entry["memory"].integer();
  service.count = entry["count"].integer(1, kMaxReplicas);
  for (const Field& volume : entry["storage"].items()) {
    service.volumes.push_back(read_volume(volume));
  }
  if (const Field gpu = entry["gpu"]) {
    service.gpus = gpu["units"].integer();
    if (service.gpus > 0) read_gpu_attributes(gpu["attributes"], service);
  }
  if (const Field arch = entry["cpu_arch"]) service.architecture = read_architecture(arch);
  if (const Field endpoints = entry["endpoint_quantity"]) service.endpoints = endpoints.integer();
  if (const Field ips = entry["ip_lease_quantity"]) service.ips = ips.integer();
  return service;
}

// Each field's path is built as it is read, and a short one needs no allocation. So a service is
// read as a root of its own, and in its place only to word an error.
Service read_listed_service(const Field& entry) {
  try {
    return read_service(Field(entry.value()));
  } catch (const InputError&) {
    return read_service(entry);
  }
}

void write_vendors(JsonWriter& json, const std::vector<Card>& cards) {
  json.begin_object("vendor");
  for (auto first = cards.begin(); first != cards.end(); ++first) {
    const auto same_vendor = [&](const Card& card) { return card.vendor == first->vendor; };
    if (std::any_of(cards.begin(), first, same_vendor)) continue;
    const bool several = std::count_if(first, cards.end(), same_vendor) > 1;
    json.key(any_if_open(first->vendor));
    if (several) json.begin_array();
    for (const Card& card : cards) {
      if (same_vendor(card)) write_card(json, card);
    }
    if (several) json.end_array();
  }
  json.end_object();
}

void write_service(JsonWriter& json, const Service& service) {
  // Unpacked whole, here and for the order, so that a new member does not compile.
  const auto& [cpu_millis, memory_bytes, volumes, gpus, cards, count, endpoints, ips, architecture,
               interconnect_group] = service;
  json.begin_object().member("memory", memory_bytes).member("cpu", cpu_millis);
  if (!architecture.empty()) json.member("cpu_arch", architecture);
  json.begin_object("gpu").member("units", gpus).begin_object("attributes");
  if (!cards.empty()) write_vendors(json, cards);
  if (!interconnect_group.empty()) {
    json.begin_object("interconnect").member("group", interconnect_group).end_object();
  }
  json.end_object().end_object().begin_array("storage");
  for (const Volume& volume : volumes) {
    json.begin_object().member("class", volume.storage_class).member("size", volume.bytes);
    json.end_object();
  }
  json.end_array().member("count", count).member("endpoint_quantity", endpoints);
  json.member("ip_lease_quantity", ips).end_object();
}

}  // namespace

Order parse_order(std::string_view json) {
  const text::Value root = text::parse_json(json);
  return read_order(Field(root));
}

Order read_order(const Field& order) {
  if (!order.value().is_map()) {
    order.fail(R"(an order is a JSON object with "resources" and "price")");
  }
  Order result;
  const Field resources = order["resources"];
  if (!resources) resources.fail("is missing");
  for (const Field& entry : resources.items())
    result.services.push_back(read_listed_service(entry));

  const Field price = order["price"];
  if (!price) price.fail("is missing");
  const Field denom = price["denom"];
  result.denom = short_text(denom, denom.string());
  result.max_price = price["amount"].decimal();
  if (const Field precision = order["price_precision"]) {
    result.price_precision = static_cast<int>(precision.integer(0, Decimal::kPlaces));
  }
  validate(result);
  return result;
}

std::string read_architecture(const Field& field) {
  const std::string_view name = field.string();
  if (std::ranges::find(kArchitectures, name) == kArchitectures.end()) {
    field.fail(text::in_quotes(name) + " is not a CPU architecture: use amd64 or arm64");
  }
  return std::string(name);
}

// The provider labels the group's pods with it, and refuses an order whose name cannot be a label.
std::string read_interconnect_group(const Field& field) {
  constexpr std::size_t kMaxLabelBytes = 63;
  const std::string& name = field.string();
  if (name.empty() || name.size() > kMaxLabelBytes || !can_end_a_label(text::lower(name))) {
    field.fail(fmt::format(
        "{} cannot name a group: use 1 to {} letters and digits, with -, _ or . between them",
        text::in_quotes(name), kMaxLabelBytes));
  }
  return name;
}

void write_card(JsonWriter& json, const Card& card) {
  json.begin_object().member("model", any_if_open(card.model));
  if (!card.ram.empty()) json.member("ram", card.ram);
  if (!card.interface.empty()) json.member("interface", card.interface);
  json.end_object();
}

std::string order_json(const Order& order) {
  const auto& [services, max_price, denom, price_precision, owner_in_a_header] = order;
  JsonWriter json;
  json.begin_object().begin_array("resources");
  for (const Service& service : services) write_service(json, service);
  json.end_array().begin_object("price").member("denom", denom);
  json.member("amount", max_price.fixed(Decimal::kPlaces)).end_object();
  return json.member("price_precision", price_precision).end_object().take();
}

}  // namespace bidgate::akash
