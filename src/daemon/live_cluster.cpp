#include "bidgate/daemon/live_cluster.h"

#include <utility>

#include "allocator.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxTablesToFree = 64;

bool has_synced(const cluster::Cluster& cluster) {
  using enum cluster::Kind;
  return cluster.fresh_as_of(Nodes) && cluster.fresh_as_of(Namespaces) && cluster.fresh_as_of(Pods);
}

}  // namespace

bool is_list(const cluster::Event& event) {
  return std::holds_alternative<cluster::NodesListed>(event) ||
         std::holds_alternative<cluster::LeasesListed>(event) ||
         std::holds_alternative<cluster::PodsListed>(event);
}

Rehearsal::Rehearsal(const Order& order, const ViewCopy& copy, const policy::Request& request)
    : settings(copy.settings) {
  std::optional<policy::ClusterView> uncapped;
  if (!copy.uncapped_count.empty())
    uncapped.emplace(copy.view).provider_count = copy.uncapped_count;
  const policy::ClusterView& view = uncapped ? *uncapped : copy.view;
  decision = policy::decide(order, view, *settings, request);
  held_out =
      !decision.reasons.empty() && policy::passes_without_holds(order, view, *settings, request);
}

LiveCluster::LiveCluster(const Clock& clock, std::shared_ptr<const policy::Settings> settings,
                         cluster::Timing timing)
    : clock_(clock),
      cluster_(std::move(settings), timing),
      disposal_("disposal", kMaxTablesToFree) {}

bool LiveCluster::apply_at(cluster::Event event, Time now) {
  for (Observer* observer : observers_) observer->applying(event, now);
  const bool changed = cluster_.apply(event, now);
  changed_since_copy_ |= changed;
  if (awaited_.contains(kClusterSource)) set_awaited(kClusterSource, !has_synced(cluster_));
  for (Observer* observer : observers_) observer->applied(event, changed, now);
  announce_outcomes(now);
  if (is_list(event)) {
    disposal_.submit([old = std::move(event)]() mutable {
      old = cluster::Tick{};
      give_back_free_pages();
    });
  }
  return changed;
}

std::variant<cluster::Bid, Delay> LiveCluster::bid(const Order& order, Time received,
                                                   MayWait may_wait,
                                                   const std::optional<Rehearsal>& rehearsal,
                                                   bool in_turn) {
  const Time now = clock_.now();
  // A bid lets holds expire and move first. As an event of its own, observers hear of that even if
  // they do not hear of the bid.
  apply_at(cluster::Tick{}, now);
  std::optional<policy::Decision> decision = cluster_.decide_quickly(order, now);
  if (decision) {
    if (may_wait.for_status && !decision->reasons.empty() &&
        cluster_.blocked_only_by_holds(order, now)) {
      return Delay::HeldOut;
    }
  } else if (!rehearsal || rehearsal->settings != cluster_.settings()) {
    return Delay::Slow;
  } else if (may_wait.for_status && rehearsal->held_out) {
    return Delay::HeldOut;
  } else {
    const policy::Decision& rehearsed = rehearsal->decision;
    decision =
        rehearsed.reasons.empty() ? cluster_.decide(order, now, rehearsed.placement) : rehearsed;
  }
  if (may_wait.for_awaited && declined_too_early(order, *decision, *cluster_.settings(), awaited_))
    return Delay::Early;
  if (decision->bid && !in_turn) return Delay::OutOfTurn;
  cluster::Bid bid = cluster_.hold(order, std::move(*decision), now);
  changed_since_copy_ |= bid.hold != 0;
  const Decided decided{order, bid, cluster_.view(now), now, clock_.now() - received};
  for (Observer* observer : observers_) observer->decided(decided);
  announce_outcomes(now);
  return bid;
}

cluster::Steer LiveCluster::steer(const Pod& pod, bool dry_run) {
  const Time now = clock_.now();
  cluster::Steer answer = cluster_.steer(pod, dry_run, now);
  changed_since_copy_ |= !dry_run;
  for (Observer* observer : observers_) observer->steered(pod, dry_run, now);
  announce_outcomes(now);
  return answer;
}

void LiveCluster::configure(std::shared_ptr<const policy::Settings> settings,
                            cluster::Timing timing) {
  const Time now = clock_.now();
  cluster_.configure(std::move(settings), timing);
  copy_.reset();
  for (Observer* observer : observers_) observer->configured(now);
  announce_outcomes(now);
}

void LiveCluster::restore(const cluster::SavedState& memory) {
  cluster_.restore(memory);
  copy_.reset();
}

void LiveCluster::set_sources(policy::Sources sources) {
  if (sources == sources_) return;
  sources_ = std::move(sources);
  apply(cluster::SourcesChanged{sources_});
  changed_since_copy_ = true;
}

void LiveCluster::set_awaited(std::string_view source, bool awaited) {
  if (awaited) {
    awaited_.emplace(source);
  } else {
    awaited_.erase(std::string(source));
  }
}

void LiveCluster::cap_provider_count(std::map<std::string, Resources> by_node) {
  changed_since_copy_ |= by_node != provider_sees_;
  provider_sees_ = std::move(by_node);
}

std::shared_ptr<const ViewCopy> LiveCluster::copy(Duration max_age) {
  const Time now = clock_.now();
  const policy::ClusterView& current = cluster_.view(now);
  // Doubt comes with time alone, and no answer may hide it.
  const bool reusable = copy_ && copy_->view.doubt == current.doubt &&
                        (!changed_since_copy_ || now - copy_->taken < max_age);
  if (!reusable) {
    auto fresh =
        std::make_shared<ViewCopy>(ViewCopy{cluster_.counted_view(now), cluster_.settings(), now});
    if (!provider_sees_.empty()) fresh->uncapped_count = fresh->view.provider_count;
    for (policy::CountedNode& counted : fresh->view.provider_count) {
      const auto most = provider_sees_.find(current.nodes[counted.node].name);
      if (most != provider_sees_.end()) counted.room = counted.room.at_most(most->second);
    }
    disposal_.submit([old = std::exchange(copy_, std::move(fresh))] {});
    changed_since_copy_ = false;
  }
  return copy_;
}

void LiveCluster::announce_outcomes(Time now) {
  for (const cluster::Outcome& outcome : cluster_.take_outcomes()) {
    changed_since_copy_ = true;
    for (Observer* observer : observers_) observer->outcome(outcome, now);
  }
}

}  // namespace bidgate::daemon
