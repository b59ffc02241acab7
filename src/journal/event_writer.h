#pragma once

#include <mutex>

#include "batcher.h"

namespace bidgate::journal {

// Turns what happens to a Cluster into records, as EventReader takes them.
class EventWriter {
 public:
  EventWriter(const cluster::Cluster& cluster, Batcher& batcher)
      : cluster_(cluster), batcher_(batcher) {}

  // These three are Recorder's.
  void prepare(const cluster::Event& event);
  void applying(const cluster::Event& event, Time now);
  void applied(const cluster::Event& event, bool changed, Time now);

  // `write` encodes the body.
  template <typename Write>
  void add_with(Kind kind, Time now, Write write) {
    // Freshness changes with every watch event, and pods do not depend on it.
    if (!changes_pods(kind)) add_freshness(now);
    batcher_.add(kind, now, write);
  }
  template <typename... Values>
  void add(Kind kind, Time now, const Values&... values) {
    add_with(kind, now, [&](Encoder& out) { out(values...); });
  }
  template <typename Value>
  void add_record(Kind kind, Time now, const Value& value) {
    add_with(kind, now, [&](Encoder& out) { out.record(value); });
  }
  void add_checkpoint(bool continues, const std::string& rules, Time now);

 private:
  void add_freshness(Time now);
  void add_sources(const policy::Sources& next, Time now);
  std::shared_ptr<const PodChunks> take_prepared(const cluster::PodsListed& list);

  const cluster::Cluster& cluster_;
  Batcher& batcher_;
  policy::Sources sources_;
  std::array<bool, 3> listed_{};  // By cluster::Kind, as is the next.
  std::array<std::optional<cluster::Fresh>, 3> unsaid_fresh_;

  std::mutex prepared_mutex_;
  std::weak_ptr<cluster::PodTable> prepared_table_;
  std::shared_ptr<const PodChunks> prepared_;
};

}  // namespace bidgate::journal
