#pragma once

// Any list of orders through the real Cluster, and what it earns.

#include <memory>
#include <optional>
#include <vector>

#include "bidgate/cluster/events.h"
#include "bidgate/reports/results.h"

namespace bidgate::reports {

// Of `at` and `lasts`: 317 years.
inline constexpr Duration kLongestListedTime = std::chrono::seconds(10'000'000'000);

struct ListedOrder {
  Duration at{};
  Order order;       // With no owner, it has a tenant of its own.
  Duration lasts{};  // With 0, a bid loses.
};

// A bid wins at once, and its lease runs where it was planned. So no bid is ever open.
class OrderRun {
 public:
  struct Options {
    Duration start{};                             // The `at` when the cluster is first seen.
    std::optional<policy::GpuReserve> yardstick;  // By default, that for the settings.
  };

  // On empty nodes, from an `at` of 0.
  OrderRun(std::shared_ptr<const policy::Settings> settings, std::vector<Node> nodes);
  // On a kube::Snapshot's events, which it copies. Their leases keep their room, and pay nothing.
  OrderRun(std::shared_ptr<const policy::Settings> settings,
           const std::vector<cluster::Event>& snapshot, const Options& options);
  ~OrderRun();
  OrderRun(OrderRun&&) noexcept;
  OrderRun& operator=(OrderRun&&) noexcept;

  // `at` must never fall. Leases that end by then have given their room back.
  void take(const ListedOrder& listed);
  // The last call. `end` is at least the last `at`.
  Results finish(Duration end);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::reports
