#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bidgate/journal/record.h"

namespace bidgate::journal {

struct JournalLimits {
  Duration retention;
  std::int64_t max_size_bytes = 0;
};

struct JournalStatus {
  std::string problem;  // Why nothing is being written. It names no path, tenant or node.
  std::int64_t orders_written = 0;
  std::int64_t orders_lost = 0;
  std::int64_t size_bytes = 0;
};

// Writes the journal. Tell it of each call to the Cluster, on the Cluster's thread. That thread
// only appends bytes to a buffer: it never waits for the disk, and nothing here throws for it.
//
//   state thread ── batches ──► bounded queue ──► writer thread ──► SQLite
//
// The writer tries a batch again until it is written. If the queue fills meanwhile, records are
// dropped and counted, and once it has drained, a checkpoint starts the journal afresh.
class Recorder {
 public:
  // How often to call tick(), and so the most that a crash loses while the disk keeps up.
  static constexpr Duration kTickPeriod = std::chrono::milliseconds(200);

  // The Cluster must have had no events yet, and must outlive this. Reports will say that the
  // journal lacks the orders that were `answered_elsewhere` since it was last written.
  Recorder(const std::string& path, JournalLimits limits, const cluster::Cluster& cluster,
           std::string rules, Time now, std::int64_t answered_elsewhere = 0);
  // Writes what is left, unless that fails.
  ~Recorder();

  // From any thread, before the event is applied. It spares the state thread a list of pods.
  void prepare(const cluster::Event& event);

  void applying(const cluster::Event& event, Time now);
  void applied(const cluster::Event& event, bool changed, Time now);
  void decided(const Order& order, const cluster::Bid& bid, const policy::ClusterView& view,
               Time now, std::optional<Duration> took = {});
  void steered(const Pod& pod, Time now);
  void configured(std::string rules, JournalLimits limits, Time now);
  void outcome(const cluster::Outcome& outcome, Time now);
  void check_declined(const Order& order, const policy::Decision& decision, Time now);

  // With `last`, it saves whatever it would otherwise put off.
  void tick(const policy::ClusterView& view, Time now, bool last = false);

  JournalStatus status() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::journal
