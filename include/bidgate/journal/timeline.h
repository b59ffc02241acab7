#pragma once

#include <optional>
#include <string>

#include "bidgate/journal/journal.h"
#include "bidgate/journal/order_table.h"

namespace bidgate::journal {

// Is told a journal's rules, nodes, pods and orders, one at a time. Journal::records() gives whole
// tables, for which a daemon has no memory to spare.
class Timeline {
 public:
  virtual ~Timeline() = default;

  // Before each of the others. After a `gap`, nothing was recorded since the last time.
  virtual void time_is(Time time, bool gap) = 0;
  virtual void rules(std::string_view yaml) = 0;
  virtual void order(const OrderRow& row, const std::optional<LeaseSpan>& lease) = 0;

  // If not, the rest is left out, which is most of the work.
  virtual bool wants_cluster() const = 0;
  // What the reserve had learnt, every few minutes. Older releases did not record it.
  virtual void learnt(std::vector<policy::GpuForecast> forecasts) = 0;
  // A list follows, and replaces all that were known.
  virtual void forget_nodes() = 0;
  virtual void forget_pods() = 0;
  virtual void node(Node node) = 0;
  virtual void node_gone(const std::string& name) = 0;
  virtual void pod(const Pod& pod) = 0;
  virtual void pod_gone(const cluster::PodGone& pod) = 0;
};

// From the last checkpoint at or before `since`. Both throw as a Journal does.
void follow(const std::string& path, Time since, Timeline& timeline, const Progress& progress = {});

// Whether a bid from then on failed a rule, and won.
bool has_won_against_the_rules(const std::string& path, Time since);

}  // namespace bidgate::journal
