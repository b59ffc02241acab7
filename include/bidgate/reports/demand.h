#pragma once

// What tenants ask for, from the journal.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bidgate/journal/journal.h"

namespace bidgate::reports {

// Kept apart, since anyone can post an order or a check, and only a lease is paid for.
struct Series {
  std::int64_t asked = 0;
  std::int64_t leased = 0;
  std::int64_t declined_checks = 0;
};

// Replicas by an amount.
struct Histogram {
  std::string_view name;   // "cpu_per_gpu"
  std::string_view title;  // "CPU per GPU"
  Resource unit = Resource::Cpu;
  std::vector<std::int64_t> up_to;  // Rising.
  std::vector<Series> replicas;     // One for each, and one for the rest.
};

struct WinRate {
  std::int64_t bids = 0;
  std::int64_t won = 0;
};

// The bids of one kind, by their price for a CPU or a GPU.
using WinRates = std::map<std::int64_t, WinRate>;  // By the most that they cost, in cents a month.

// The mean of the samples in one stretch of time.
struct UsePoint {
  Time time;
  double nodes = 0;
  std::array<double, 3> allocatable{};  // CPU in thousandths, memory in bytes, and GPUs.
  std::array<double, 3> requested{};
};

struct DemandReport {
  Time from;
  Time to;
  std::int64_t orders = 0;
  std::int64_t bids = 0;
  std::int64_t leases = 0;
  std::int64_t declined_checks = 0;
  std::int64_t orders_lost = 0;
  std::vector<Histogram> histograms;
  // An order counts under each rule that it failed, even if observe mode bid on it.
  std::map<policy::ReasonCode, Series> declines;
  std::map<std::string, WinRates> win_rates;  // By GPU model, and "" for orders without GPUs.
  std::map<journal::NodeSize, std::vector<UsePoint>> use;
};

DemandReport report_demand(const journal::Journal& journal, Time since,
                           const journal::Progress& progress = {});

}  // namespace bidgate::reports
