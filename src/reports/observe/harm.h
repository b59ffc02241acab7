#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bidgate/api/observe.h"
#include "bidgate/journal/record.h"

namespace bidgate::reports {

// Follows where the flagged leases' pods ran, and adds up what they did there. A GPU counts if it
// lacked its reserve, and would have had it without them. Only GPU nodes' pods are kept.
class HarmMeter {
 public:
  explicit HarmMeter(Time since) : since_(since) {}

  // As in a journal::Timeline.
  void time_is(Time time, bool gap);
  void configure(policy::Settings settings);
  void learnt(std::vector<policy::GpuForecast> forecasts);
  void forget_nodes();
  void forget_pods();
  void node(Node node);
  void node_gone(const std::string& name);
  void pod(const Pod& pod);
  void pod_gone(const cluster::PodGone& pod);

  // `unfit` if it fitted nowhere when it was bid on.
  void flag(const journal::LeaseSpan& lease, Decimal paid, bool unfit);
  bool strands_any() const { return !stranding_.empty(); }
  // It is counted if flagged leases have the room that it lacked.
  void found_no_room(const Order& order);

  api::Protected finish();

 private:
  struct Site {
    Node node;
    bool known = false;  // To have GPUs or not. Pods can come before their node.
    Resources used, flagged;
    std::int64_t leased_gpus = 0;
    std::map<std::string, std::int64_t> culprits;  // The flagged leases' pods, by namespace.
  };
  // At one moment.
  struct Load {
    std::int64_t gpus = 0, leased_gpus = 0, stranded_millis = 0;
    Decimal stranded_usd_per_month;
  };
  struct Shape {
    Resources request;
    bool lease = false, flagged = false;

    auto operator<=>(const Shape&) const = default;
  };
  struct Bound {
    std::uint32_t site = 0, shape = 0;
  };
  struct Flagged {
    std::optional<Time> ended;
    Decimal paid;
    bool unfit = false, had_no_node = false, stranded = false;
  };

  std::uint32_t site_named(const std::string& name);
  void count_pod(Bound bound, const std::string& namespace_name, std::int64_t sign);
  void remove_pod(std::size_t key, const std::string& namespace_name);
  Load load_of(const Site& site) const;
  void measure();
  void count_wait(const std::string& namespace_name, Time since);
  void end_waits();

  Time since_, now_, accrued_to_, next_forecasts_;
  policy::Settings settings_;
  std::vector<policy::GpuForecast> forecasts_;
  std::map<std::string, std::uint32_t> site_numbers_;
  std::vector<Site> sites_;
  std::vector<Load> loads_;
  std::set<std::uint32_t> changed_, stranding_;
  std::map<Shape, std::uint32_t> shape_numbers_;
  std::vector<Shape> shapes_;
  boost::unordered_flat_map<std::size_t, Bound> pods_;           // By a hash of their names.
  std::map<std::size_t, std::pair<std::string, Time>> waiting_;  // Flagged, and with no node.
  std::map<std::string, Flagged> flagged_;
  std::size_t flagged_after_sweep_ = 0;

  Load load_;
  Int128 gpu_time_ = 0, leased_time_ = 0, stranded_time_ = 0;  // Thousandths, by microseconds.
  api::Protected harm_;
};

}  // namespace bidgate::reports
