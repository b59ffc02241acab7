#include "answers.h"
#include "bidgate/advice/capacity.h"
#include "bidgate/akash/order_json.h"

namespace bidgate::daemon {
namespace {

using text::JsonWriter;

constexpr Duration kAllowance = std::chrono::seconds(20);

void write_replica(JsonWriter& json, const std::optional<advice::LargestReplica>& replica) {
  const Resources amounts = replica ? replica->amounts : Resources{};
  json.member("cpu_millis", amounts.cpu_millis)
      .member("memory_bytes", amounts.memory_bytes)
      .member("ephemeral_storage_bytes", amounts.ephemeral_storage_bytes);
  if (!replica) return;
  write_price(json, replica->price, replica->order);
  akash::write_order(json.key("order"), replica->order);
}

void write_offer(JsonWriter& json, const advice::Offer& offer) {
  write_replica(json, offer.most_cpu);
  if (offer.most_memory) {
    write_replica(json.begin_object("most_memory"), offer.most_memory);
    json.end_object();
  }
  json.begin_array("reasons");
  for (const auto& [code, message] : offer.reasons) {
    json.begin_object().member("code", name_of(code)).member("message", message).end_object();
  }
  json.end_array();
}

}  // namespace

net::Response answer_capacity(const ViewCopy& copy) {
  const advice::Capacity capacity =
      advice::capacity({copy.view, *copy.settings, {}, cpu_allowance(kAllowance)});
  if (!capacity.complete) return net::problem(503, "the capacity took too long to work out");

  JsonWriter json;
  write_offer(json.begin_object().begin_object("cpu_only"), capacity.cpu_only);
  json.end_object().begin_array("gpus");
  for (const advice::ModelCapacity& model : capacity.gpus) {
    json.begin_object()
        .member("vendor", model.vendor)
        .member("model", model.model)
        .member("idle", model.idle)
        .member("available", model.available)
        .member("max_per_replica", model.max_per_replica());
    write_offer(json, model.offer);
    json.end_object();
  }
  return net::json_response(json.end_array().end_object().take());
}

}  // namespace bidgate::daemon
