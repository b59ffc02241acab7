#include <algorithm>

#include "bidgate/journal/ledger_scribe.h"
#include "gpu_meter.h"

namespace bidgate::journal {
namespace {

// As many as the Cluster keeps holds. An older bid's price is looked up in the journal.
constexpr std::size_t kBidsKept = 10'000;
// This many take about as long as one bid does on a large cluster.
constexpr std::size_t kPodsToldAtOnce = 64;
// Past this, going through all the leases takes less memory than a list of them.
constexpr std::size_t kMostChangedLeases = 5000;

}  // namespace

void LedgerScribe::applying(const cluster::Event& event, Time now) {
  if (const auto* gone = std::get_if<cluster::LeaseGone>(&event)) {
    if (const Lease* lease = cluster_.leases().find(gone->namespace_name))
      tell(*lease, known_time(now));
  } else if (const auto* pod = std::get_if<cluster::PodGone>(&event)) {
    // A short lease's pods may be gone before their turn comes.
    if (!changed_.contains(pod->namespace_name)) return;
    if (const Lease* lease = cluster_.leases().find(pod->namespace_name)) tell(*lease, {});
  }
}

void LedgerScribe::applied(const cluster::Event& event, bool changed, Time now) {
  if (!changed) return;
  if (const auto* seen = std::get_if<cluster::LeaseSeen>(&event)) {
    if (const Lease* lease = cluster_.leases().find(seen->lease.namespace_name)) {
      changed_.insert(lease->namespace_name);
      tell(*lease, lease->closing ? std::optional(known_time(now)) : std::nullopt);
    }
  } else if (const auto* pod = std::get_if<cluster::PodSeen>(&event)) {
    if (!pod->pod.lease || pod->pod.stopping()) return;
    changed_.insert(pod->pod.namespace_name);
    if (changed_.size() <= kMostChangedLeases) return;
    changed_.clear();
    sweep_.emplace();
  } else if (std::holds_alternative<cluster::LeasesListed>(event) ||
             std::holds_alternative<cluster::PodsListed>(event)) {
    sweep_.emplace();
  }
}

void LedgerScribe::decided(const cluster::Bid& bid) {
  if (bid.hold == 0 || !bid.decision.price) return;
  bids_.emplace_back(bid.hold, bid.decision.price->usd_per_month);
  if (bids_.size() > kBidsKept) bids_.pop_front();
}

void LedgerScribe::outcome(const cluster::Outcome& outcome) {
  using enum cluster::Outcome::Kind;
  if (outcome.kind != Won && outcome.kind != ForeignLease) return;
  const Lease* const lease = cluster_.leases().find(outcome.lease);
  if (lease == nullptr) return;
  LeaseSighting::Match match{outcome.hold};
  const auto bid =
      std::ranges::lower_bound(bids_, match.hold, {}, &std::pair<cluster::HoldId, Decimal>::first);
  if (bid != bids_.end() && bid->first == match.hold) match.usd_per_month = bid->second;
  ledger_.add(LeaseSighting{.running = {*lease}, .match = match});
}

void LedgerScribe::tick(const policy::ClusterView& view, Time now) {
  ledger_.set_time(now);
  if (ledger_.take_gap()) sweep_.emplace();
  const bool trusted = view.doubt.empty();
  if (trusted) trusted_until_ = now;
  in_doubt_ = !trusted && has_seen_cluster();
  meter_.sample(trusted ? std::optional(gpus_in(view)) : std::nullopt, now);
}

bool LedgerScribe::tell_more() {
  if (ledger_.take_gap()) sweep_.emplace();
  // Before the first lists, leases would seem to have ended, or to have no pods.
  if (!has_seen_cluster()) return false;
  if (sweep_) {
    tell_range();
    return true;
  }
  for (std::size_t pods = 0; !changed_.empty();) {
    if (pods >= kPodsToldAtOnce) return true;
    const std::string name = *changed_.begin();
    pods += cluster_.pods().load_of(name).seats.size() + 1;
    if (const Lease* lease = cluster_.leases().find(name)) tell(*lease, {});
    changed_.erase(name);
  }
  if (std::optional<Watched> watched = meter_.take()) ledger_.add(std::move(*watched));
  return false;
}

void LedgerScribe::tell(const Lease& lease, std::optional<Time> ended) {
  const bool with_pods = changed_.erase(lease.namespace_name) > 0;
  ledger_.add(LeaseSighting{with_pods ? cluster_.running(lease) : RunningLease{lease}, ended});
}

void LedgerScribe::tell_range() {
  LeaseRange range{.after = sweep_.value_or(Lease{}), .last = true};
  std::size_t pods = 0;
  for (const Lease* lease : cluster_.leases().after(range.after)) {
    range.last = pods < kPodsToldAtOnce;
    if (!range.last) break;
    pods += range.leases.emplace_back(cluster_.running(*lease)).pods.size() + 1;
  }
  sweep_ = range.last ? std::nullopt : std::optional(range.leases.back().lease);
  ledger_.add(std::move(range));
}

}  // namespace bidgate::journal
