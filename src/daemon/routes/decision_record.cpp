#include "decision_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/api/decision_json.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxSpots = 16;
constexpr std::size_t kMaxReasons = 32;

std::string first_card(const Order& order) {
  for (const Service& service : order.services) {
    if (service.gpus > 0 && !service.cards.empty()) return describe(service.cards.front());
  }
  return {};
}

double milliseconds(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace

DecisionRecord record_of(const Decided& decided, const Overcommit& overcommit) {
  const Order& order = decided.order;
  const policy::Decision& decision = decided.bid.decision;
  DecisionRecord record{
      .time = decided.now,
      .took = decided.took,
      .order = {{}, order.max_price, order.denom, order.price_precision, order.owner},
      .total = total_request(order, overcommit),
      .services = order.services.size(),
      .card = first_card(order),
      .decision = {.bid = decision.bid, .price = decision.price},
      .spots = decision.placement.size(),
      .held = decided.bid.hold != 0 && decision.reasons.empty()};
  for (const policy::Reason& reason : decision.reasons) {
    if (record.decision.reasons.size() < kMaxReasons) record.decision.reasons.push_back(reason);
  }
  for (std::size_t i = 0; i < std::min(record.spots, kMaxSpots); ++i) {
    const policy::Assignment& spot = decision.placement[i];
    record.first_spots.push_back({spot.service, decided.view.nodes[spot.node].name, spot.replicas});
  }
  return record;
}

std::string log_line(const DecisionRecord& record) {
  const policy::Decision& decision = record.decision;
  std::string line = decision.bid ? "bid" : "decline";
  if (decision.bid) {
    line += fmt::format(" {} {}", decision.price->per_block.fixed(record.order.price_precision),
                        record.order.denom);
  }
  line += fmt::format(" owner={} replicas={} cpu={} memory={} gpus={}",
                      record.order.owner.empty() ? "-" : record.order.owner, record.total.pods,
                      format_cpus(record.total.cpu_millis), format_bytes(record.total.memory_bytes),
                      record.total.gpus);
  if (!record.card.empty()) line += fmt::format(" ({})", record.card);
  if (record.spots > 0) line.append(" node=").append(record.first_spots.front().node);
  if (record.spots > 1) line += fmt::format("+{}", record.spots - 1);
  line += fmt::format(" took={}us", record.took.count());
  if (record.would_decline()) line += " would decline:";
  if (!decision.reasons.empty()) line.append(" ").append(api::describe_reasons(decision));
  return line;
}

void write_record(text::JsonWriter& json, const DecisionRecord& record) {
  json.begin_object()
      .member("time", api::format_time(record.time))
      .member("owner", record.order.owner);
  api::write_decision(json, record.order, record.decision, nullptr);
  json.member("would_decline", record.would_decline()).member("held", record.held);

  json.begin_array("placement");
  for (const DecisionRecord::Spot& spot : record.first_spots) {
    json.begin_object()
        .member("service", spot.service)
        .member("node", spot.node)
        .member("replicas", spot.replicas)
        .end_object();
  }
  json.end_array().member("placement_omitted", record.spots - record.first_spots.size());

  json.begin_object("request")
      .member("services", record.services)
      .member("replicas", record.total.pods)
      .member("cpu_millis", record.total.cpu_millis)
      .member("memory_bytes", record.total.memory_bytes)
      .member("ephemeral_storage_bytes", record.total.ephemeral_storage_bytes)
      .member("gpus", record.total.gpus)
      .member("card", record.card)
      .member("max_price", record.order.max_price.str())
      .member("denom", record.order.denom)
      .end_object();
  json.member("took_ms", milliseconds(record.took)).end_object();
}

}  // namespace bidgate::daemon
