#include "bidgate/api/json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"
#include "bidgate/api/decision.h"
#include "bidgate/api/demand.h"
#include "bidgate/api/earnings.h"
#include "bidgate/api/health.h"
#include "bidgate/api/inventory.h"
#include "bidgate/api/leases.h"
#include "bidgate/api/market.h"
#include "bidgate/api/observe.h"
#include "bidgate/api/orders.h"
#include "bidgate/api/plan.h"
#include "bidgate/api/replay.h"
#include "bidgate/api/survey.h"
#include "bidgate/journal/record.h"
#include "bidgate/text/field.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::api {
namespace {

template <typename Value, template <typename...> typename Template>
constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

std::string_view key_of(Resource resource) {
  constexpr std::array<std::string_view, kAllResources.size()> kKeys{
      "cpu_millis", "memory_bytes", "ephemeral_storage_bytes", "gpus", "pods"};
  return kKeys.at(static_cast<std::size_t>(resource));
}

// Calls visit(key, member) for each. Other parts' types get their keys here, so that a change there
// cannot change the JSON unnoticed.
template <typename Object, typename Visit>
void for_each_key(Object& object, const Visit& visit) {
  if constexpr (std::same_as<const Object, const Resources>) {
    for (const Resource resource : kAllResources) visit(key_of(resource), object[resource]);
  } else if constexpr (std::same_as<const Object, const journal::Placed>) {
    auto& [service, node, replicas] = object;
    visit("service", service);
    visit("node", node);
    visit("replicas", replicas);
  } else {
    for_each_member(object, visit);
  }
}

std::string_view key_of(policy::ReasonCode code) {
  return name_of(code);
}

std::string_view key_of(const std::string& name) {
  return name;
}

template <typename Value>
void write(text::JsonWriter& json, const Value& value);

template <typename Value>
void write_member(text::JsonWriter& json, std::string_view key, const Value& value) {
  if constexpr (kIs<Value, std::optional>) {
    if (value) write_member(json, key, *value);
  } else if constexpr (kIs<Value, Flat>) {
    for_each_key<const typename Value::Members>(
        value,
        [&](std::string_view name, const auto& member) { write_member(json, name, member); });
  } else if constexpr (!kIs<Value, Unwritten>) {
    write(json.plain_key(key), value);
  }
}

// Moving megabytes to a larger buffer costs as much as writing them, so a long list makes room
// once, going by its first sixteenth.
template <typename Item>
void write_list(text::JsonWriter& json, const std::vector<Item>& list) {
  const std::size_t start = json.begin_array().str().size();
  for (std::size_t at = 0; at < list.size(); ++at) {
    write(json, list[at]);
    if (at + 1 == list.size() / 16) json.reserve(start + (json.str().size() - start) * 18);
  }
  json.end_array();
}

template <typename Value>
void write(text::JsonWriter& json, const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    json.value(name_of(value));
  } else if constexpr (requires { json.value(value); }) {
    json.value(value);
  } else if constexpr (std::same_as<Value, Time>) {
    json.value(text::format_time(value));
  } else if constexpr (std::same_as<Value, Decimal> || std::same_as<Value, Money>) {
    json.value(value.str());
  } else if constexpr (std::same_as<Value, Json>) {
    json.raw(value.text);
  } else if constexpr (std::same_as<Value, Rounded>) {
    json.value(std::round(value.value * value.steps) / value.steps);
  } else if constexpr (kIs<Value, Nullable>) {
    value.value ? write(json, *value.value) : void(json.null());
  } else if constexpr (kIs<Value, std::vector>) {
    write_list(json, value);
  } else if constexpr (kIs<Value, std::map>) {
    json.begin_object();
    for (const auto& [key, item] : value) write(json.key(key_of(key)), item);
    json.end_object();
  } else {
    json.begin_object();
    for_each_key(
        value, [&](std::string_view key, const auto& member) { write_member(json, key, member); });
    json.end_object();
  }
}

template <typename Value>
void read(const text::Field& field, Value& value) {
  if constexpr (std::same_as<Value, bool>) {
    value = field.boolean();
  } else if constexpr (std::integral<Value>) {
    value = static_cast<Value>(field.integer(0, std::numeric_limits<Value>::max()));
  } else if constexpr (std::same_as<Value, double>) {
    value = std::stod(field.decimal().str());
  } else if constexpr (std::same_as<Value, std::string>) {
    value = field.string();
  } else if constexpr (std::same_as<Value, Time>) {
    value = field.parse(text::parse_time);
  } else if constexpr (std::same_as<Value, Money>) {
    value.amount = field.decimal();
  } else if constexpr (std::same_as<Value, Json>) {
    value.text = text::JsonWriter().tree(field.value()).take();
  } else if constexpr (std::same_as<Value, Rounded> || kIs<Value, Nullable>) {
    read(field, value.value);
  } else if constexpr (kIs<Value, Flat>) {
    read<typename Value::Members>(field, value);
  } else if constexpr (kIs<Value, std::optional>) {
    if (field) read(field, value.emplace());
  } else if constexpr (kIs<Value, std::vector>) {
    for (const text::Field& item : field.items()) read(item, value.emplace_back());
  } else if constexpr (kIs<Value, std::map>) {
    for (const text::Field& item : field.members()) read(item, value[std::string(item.key())]);
  } else if constexpr (!kIs<Value, Unwritten>) {
    for_each_key(value, [&]<typename Member>(std::string_view key, Member& member) {
      if constexpr (requires { Value::kMayLack; }) {
        if (std::ranges::count(Value::kMayLack, key) > 0 && !field[key]) return;
      }
      kIs<Member, Flat> ? read(field, member) : read(field[key], member);
    });
  }
}

}  // namespace

template <typename Document>
std::string to_json(const Document& document) {
  text::JsonWriter json;
  json.reserve(512);  // A bid's answer then takes one allocation.
  // Growing would keep two copies of some megabytes at once.
  if constexpr (std::same_as<Document, Inventory>) json.reserve(1024 * document.nodes.size());
  write(json, document);
  return json.take();
}

template <typename Document>
Document from_json(const text::Field& field) {
  Document document;
  read(field, document);
  return document;
}

template std::string to_json(const Capacity&);
template std::string to_json(const CapacitySurvey&);
template std::string to_json(const ChainOrders&);
template std::string to_json(const Check&);
template std::string to_json(const CheckSurvey&);
template std::string to_json(const Decision&);
template std::string to_json(const Decisions&);
template std::string to_json(const Demand&);
template std::string to_json(const Earnings&);
template std::string to_json(const Health&);
template std::string to_json(const Inventory&);
template std::string to_json(const JournalReplay&);
template std::string to_json(const Leases&);
template std::string to_json(const Market&);
template std::string to_json(const MissedPage&);
template std::string to_json(const Observed&);
template std::string to_json(const OrdersReplay&);
template std::string to_json(const PlanReport&);
template std::string to_json(const Unstrand&);
template std::string to_json(const Verdict&);

template Capacity from_json(const text::Field&);
template CheckedGroup from_json(const text::Field&);
template Demand from_json(const text::Field&);
template Earnings from_json(const text::Field&);
template Inventory from_json(const text::Field&);
template Leases from_json(const text::Field&);
template Market from_json(const text::Field&);
template MissedPage from_json(const text::Field&);
template Observed from_json(const text::Field&);
template Unstrand from_json(const text::Field&);

}  // namespace bidgate::api
