#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/daemon/live_cluster.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::daemon {

// What the log and /v1/decisions keep of a decision. Its size does not grow with the order's.
struct DecisionRecord {
  struct Spot {
    std::uint32_t service = 0;
    std::string node;
    std::int64_t replicas = 0;
  };

  Time time;
  Duration took{};
  Order order;  // Without its services.
  Resources total;
  std::size_t services = 0;
  std::string card;           // The first that the order names.
  policy::Decision decision;  // Without its placement.
  std::vector<Spot> first_spots;
  std::size_t spots = 0;
  bool held = false;

  // In observe mode: it got a bid that the rules would have refused.
  bool would_decline() const { return decision.bid && !decision.reasons.empty(); }
};

DecisionRecord record_of(const Decided& decided, const Overcommit& overcommit);

std::string log_line(const DecisionRecord& record);

void write_record(text::JsonWriter& json, const DecisionRecord& record);

}  // namespace bidgate::daemon
