#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/history/replay.h"

namespace bidgate::cli {

struct ReplayReport {
  Time from;
  Time to;
  std::int64_t orders = 0;
  std::string config;
  history::Results recorded;
  std::optional<history::Results> replayed;
  std::optional<history::Sweep> sweep;
  std::vector<std::string> assumptions;
};

void print_json(const ReplayReport& report);
void print_tables(const ReplayReport& report);

}  // namespace bidgate::cli
