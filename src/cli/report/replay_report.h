#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/reports/replay.h"

namespace bidgate::cli {

struct ReplayReport {
  Time from;
  Time to;
  std::int64_t orders = 0;
  std::string config;
  reports::Results recorded;
  std::optional<reports::Results> replayed;
  std::optional<reports::Sweep> sweep;
  std::vector<std::string> assumptions;
};

struct OrdersReport {
  Duration from{};
  Duration to{};
  std::string config;
  reports::Results results;
  std::optional<reports::Sweep> sweep;
  std::vector<std::string> assumptions;
};

// "90 s", "1.5 h" or "360.0 days".
std::string describe_time(Duration time);

// The assumptions that both kinds state.
void note_sweep(const policy::Settings& own, std::vector<std::string>& notes);
void note_yardstick(const policy::GpuReserve& yardstick, std::vector<std::string>& notes);

void print_json(const ReplayReport& report);
void print_json(const OrdersReport& report);
void print_tables(const ReplayReport& report);
void print_tables(const OrdersReport& report);

}  // namespace bidgate::cli
