// What is recorded of a Cluster, and when.

#include "bidgate/journal/recorder.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "answer_row.h"
#include "batcher.h"

namespace bidgate::journal {
namespace {

using namespace std::chrono_literals;

// A segment is at most this part of the size cap, and of the retention.
constexpr std::int64_t kSegments = 12;
constexpr Duration kLongestUseInterval = 5min;
// Saving the holds costs about a microsecond each, so this keeps it to a thousandth of the time.
constexpr Duration kSavePausePerHold = 1ms;
constexpr Duration kFreshStartPause = 2s;

std::size_t index_of(cluster::Kind kind) {
  return static_cast<std::size_t>(kind);
}

// Turns what happens to a Cluster into records, as EventReader takes them.
class EventWriter {
 public:
  EventWriter(const cluster::Cluster& cluster, Batcher& batcher)
      : cluster_(cluster), batcher_(batcher) {}

  // This and the next two are Recorder's.
  void prepare(const cluster::Event& event) {
    const auto* list = std::get_if<cluster::PodsListed>(&event);
    if (list == nullptr) return;
    std::shared_ptr<const PodChunks> chunks = encode_pods(*list->table, true);
    const std::scoped_lock lock(prepared_mutex_);
    prepared_table_ = list->table;
    prepared_ = std::move(chunks);
  }

  void applying(const cluster::Event& event, Time now) {
    if (const auto* nodes = std::get_if<cluster::NodesListed>(&event)) {
      listed_[index_of(cluster::Kind::Nodes)] = true;
      add(Kind::Nodes, now, *nodes);
    } else if (const auto* leases = std::get_if<cluster::LeasesListed>(&event)) {
      listed_[index_of(cluster::Kind::Namespaces)] = true;
      add_with(Kind::Leases, now, [&](Encoder& out) {
        out(leases->table->all().size());
        for (const Lease& lease : leases->table->all()) out(lease);
      });
    } else if (const auto* pods = std::get_if<cluster::PodsListed>(&event)) {
      listed_[index_of(cluster::Kind::Pods)] = true;
      batcher_.add_pods(*pods->table, take_prepared(*pods), now);
    }
  }

  void applied(const cluster::Event& event, bool changed, Time now) {
    // The writer's copy may have a pod that the Cluster saw no need to keep.
    if (!changed && !std::holds_alternative<cluster::PodGone>(event)) return;
    std::visit([&](const auto& which) { add_applied(which, now); }, event);
  }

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

  void add_checkpoint(bool continues, const std::string& rules, Time now) {
    Checkpoint point{.continues = continues,
                     .rules = rules,
                     .has_pods = listed_[index_of(cluster::Kind::Pods)],
                     .fresh = {cluster_.fresh_as_of(cluster::Kind::Nodes),
                               cluster_.fresh_as_of(cluster::Kind::Namespaces),
                               cluster_.fresh_as_of(cluster::Kind::Pods)},
                     .sources = sources_,
                     .memory = cluster_.saved_state()};
    if (listed_[index_of(cluster::Kind::Nodes)]) point.nodes = cluster_.nodes();
    // The leases are written from their table, since a copy would set the daemon's peak memory.
    std::optional<decltype(cluster_.leases().all())> leases;
    if (listed_[index_of(cluster::Kind::Namespaces)]) leases.emplace(cluster_.leases().all());
    batcher_.add_checkpoint(continues, cluster_.pods(), now, [&](Encoder& out) {
      out.nest([&] {
        for_each_member(point, [&]<typename Member>(const char* /*name*/, const Member& member) {
          std::same_as<Member, decltype(point.leases)> ? out(leases) : out(member);
        });
      });
    });
  }

 private:
  template <typename Event>
  void add_applied(const Event& event, Time now) {
    add(std::get<Plain<Event>>(kPlainEvents).kind, now, event);
  }

  void add_applied(const cluster::Fresh& fresh, Time /*now*/) {
    unsaid_fresh_.at(index_of(fresh.kind)) =
        cluster::Fresh{fresh.kind, cluster_.fresh_as_of(fresh.kind).value_or(fresh.as_of)};
  }

  void add_applied(const cluster::SourcesChanged& changed, Time now) {
    // A null list stands for the one before, as lists are long and seldom change.
    cluster::SourcesChanged brief = changed;
    for (const auto list : {&policy::Sources::allow_list, &policy::Sources::deny_list}) {
      auto& value = (brief.sources.*list).value;
      if (value && value == (sources_.*list).value) value.emplace(nullptr);
    }
    sources_ = changed.sources;
    add(Kind::Sources, now, brief);
  }

  // Lists are added before they are applied, which takes their contents.
  void add_applied(const cluster::NodesListed& /*list*/, Time /*now*/) {}
  void add_applied(const cluster::LeasesListed& /*list*/, Time /*now*/) {}
  void add_applied(const cluster::PodsListed& /*list*/, Time /*now*/) {}

  void add_freshness(Time now) {
    for (std::optional<cluster::Fresh>& fresh : unsaid_fresh_) {
      if (fresh) batcher_.add(Kind::Fresh, now, [&](Encoder& out) { out(*fresh); });
      fresh.reset();
    }
  }

  std::shared_ptr<const PodChunks> take_prepared(const cluster::PodsListed& list) {
    const std::scoped_lock lock(prepared_mutex_);
    return prepared_table_.lock() == list.table ? std::exchange(prepared_, nullptr) : nullptr;
  }

  const cluster::Cluster& cluster_;
  Batcher& batcher_;
  policy::Sources sources_;
  std::array<bool, 3> listed_{};  // By cluster::Kind, as is the next.
  std::array<std::optional<cluster::Fresh>, 3> unsaid_fresh_;

  std::mutex prepared_mutex_;
  std::weak_ptr<cluster::PodTable> prepared_table_;
  std::shared_ptr<const PodChunks> prepared_;
};

}  // namespace

struct Recorder::State {
  State(const std::string& path, JournalLimits limits, const cluster::Cluster& followed,
        std::string first_rules)
      : cluster(followed), rules(std::move(first_rules)), batcher(path, limits) {}

  // For after a call to the Cluster has been recorded in full.
  void pass_on_if_due(Time now) {
    batcher.hand_over_if_full();
    if (!batcher.dropping() &&
        batcher.segment_bytes() >= batcher.limits().max_size_bytes / kSegments) {
      checkpoint(true, now);
    }
  }

  void checkpoint(bool continues, Time now) {
    events.add_checkpoint(continues, rules, now);
    segment_started = now;
    records_before_segment = batcher.records();
    if (continues) return;
    saved_holds.clear();
    records_before_holds = -1;
    next_holds_save = next_use = now;
  }

  void save_holds(Time now) {
    if (std::exchange(records_before_holds, batcher.records()) == batcher.records()) return;
    const cluster::SavedState memory = cluster.saved_state();
    next_holds_save = now + kSavePausePerHold * std::ssize(memory.holds);
    std::string encoded;
    Encoder{encoded}(memory);
    if (encoded == saved_holds) return;
    batcher.add(Kind::Holds, now, [&](Encoder& out) { out.append(encoded); });
    saved_holds = std::move(encoded);
  }

  const cluster::Cluster& cluster;
  std::string rules;
  Batcher batcher;
  EventWriter events{cluster, batcher};

  Time segment_started;
  std::int64_t records_before_segment = 0;

  std::string saved_holds;
  std::int64_t records_before_holds = 0;
  Time next_holds_save;

  // Samples start out close together, so that a new daemon's charts are not empty.
  Duration use_interval = 1s;
  Time next_use;
};

Recorder::Recorder(const std::string& path, JournalLimits limits, const cluster::Cluster& cluster,
                   std::string rules, Time now, std::int64_t answered_elsewhere)
    : state_(std::make_unique<State>(path, limits, cluster, std::move(rules))) {
  state_->batcher.note_gap(answered_elsewhere);
  state_->checkpoint(false, now);
}

Recorder::~Recorder() = default;

void Recorder::prepare(const cluster::Event& event) {
  state_->events.prepare(event);
}

void Recorder::applying(const cluster::Event& event, Time now) {
  state_->events.applying(event, now);
}

void Recorder::applied(const cluster::Event& event, bool changed, Time now) {
  state_->events.applied(event, changed, now);
  state_->pass_on_if_due(now);
}

void Recorder::decided(const Order& order, const cluster::Bid& bid, const policy::ClusterView& view,
                       Time now, std::optional<Duration> took) {
  state_->events.add_with(Kind::Order, now, [&](Encoder& out) {
    encode_order(out, order, bid, view, *state_->cluster.settings(), took);
  });
  state_->pass_on_if_due(now);
}

void Recorder::steered(const Pod& pod, Time now) {
  state_->events.add(Kind::Steer, now, Steered{pod});
  state_->pass_on_if_due(now);
}

void Recorder::configured(std::string rules, JournalLimits limits, Time now) {
  state_->batcher.set_limits(limits);
  state_->rules = std::move(rules);
  state_->events.add(Kind::Rules, now, Configured{state_->rules});
}

void Recorder::outcome(const cluster::Outcome& outcome, Time now) {
  if (outcome.kind == cluster::Outcome::Kind::Won) {
    // The chain can name a lease's bid long after the lease began.
    const Lease* const lease = state_->cluster.leases().find(outcome.lease);
    state_->events.add(Kind::Won, now, outcome.hold, outcome.lease, lease ? lease->created : now);
  } else if (outcome.kind == cluster::Outcome::Kind::ForeignLease) {
    state_->events.add(Kind::NotWon, now, outcome.lease);
  } else if (outcome.kind == cluster::Outcome::Kind::LeaseEnded) {
    state_->events.add(Kind::LeaseEnded, now, outcome.lease);
  }
}

void Recorder::check_declined(const Order& order, const policy::Decision& decision, Time now) {
  Batcher& batcher = state_->batcher;
  // Anyone may send checks, so they get no room in the queue that orders may need.
  if (batcher.writer().backed_up()) return;
  batcher.add(Kind::Check, now, [&](Encoder& out) { encode_check(out, order, decision); });
  batcher.hand_over_if_full();
}

void Recorder::tick(const policy::ClusterView& view, Time now, bool last) {
  State& state = *state_;
  Batcher& batcher = state.batcher;
  const Duration age = now - state.segment_started;
  if (batcher.dropping() || batcher.writer().awaits_fresh_start()) {
    if (batcher.writer().drained() && (last || age >= kFreshStartPause)) {
      state.checkpoint(false, now);
    }
  } else if (batcher.records() > state.records_before_segment &&
             age >= std::max<Duration>(batcher.limits().retention / kSegments, 1s)) {
    state.checkpoint(true, now);
  }
  if (batcher.dropping()) return;

  if (view.doubt.empty() && (last || now >= state.next_use)) {
    state.events.add(Kind::Use, now, use_by_size(view), view.forecasts);
    state.next_use = now + state.use_interval;
    state.use_interval = std::min(2 * state.use_interval, kLongestUseInterval);
  }
  if (last || now >= state.next_holds_save) state.save_holds(now);
  batcher.hand_over();
}

JournalStatus Recorder::status() const {
  return state_->batcher.status();
}

}  // namespace bidgate::journal
