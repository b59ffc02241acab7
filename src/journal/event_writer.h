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
  void add_checkpoint(bool continues, const std::string& rules, Time now);

 private:
  template <typename Event>
  void add_applied(const Event& event, Time now) {
    add(std::get<Plain<Event>>(kPlainEvents).kind, now, event);
  }
  void add_applied(const cluster::Fresh& fresh, Time now);
  void add_applied(const cluster::SourcesChanged& changed, Time now);
  // Lists are added before they are applied, which takes their contents.
  void add_applied(const cluster::NodesListed& /*list*/, Time /*now*/) {}
  void add_applied(const cluster::LeasesListed& /*list*/, Time /*now*/) {}
  void add_applied(const cluster::PodsListed& /*list*/, Time /*now*/) {}

  void add_freshness(Time now);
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
