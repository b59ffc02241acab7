#include "bidgate/history/recorder.h"

#include <algorithm>
#include <utility>

#include "answer_row.h"
#include "writer.h"

namespace bidgate::history {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMaxBatchBytes = 256 << 10;
// A segment is at most this part of the size cap, and of the retention.
constexpr std::int64_t kSegments = 12;
constexpr Duration kLongestUseInterval = 5min;
// Saving the holds costs about a microsecond each, so this keeps it to a thousandth of the time.
constexpr Duration kSavePausePerHold = 1ms;
constexpr Duration kFreshStartPause = 2s;

template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <typename... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

std::size_t index_of(cluster::Kind kind) {
  return static_cast<std::size_t>(kind);
}

void encode_leases(Encoder& out, const cluster::LeaseTable& table) {
  out(table.all().size());
  for (const auto& [name, lease] : table.all()) out(lease);
}

}  // namespace

struct Recorder::State {
  State(const std::string& path, JournalLimits first_limits, const cluster::Cluster& followed,
        std::string first_rules)
      : cluster(followed),
        limits(first_limits),
        rules(std::move(first_rules)),
        writer(path, limits) {}

  template <typename Write>
  void add_with(Kind kind, Time now, Write write) {
    const bool of_pods = kind == Kind::Pod || kind == Kind::PodGone || kind == Kind::Pods;
    (dropping ? mirror_is_behind : batch_has_pods) |= of_pods;
    if (dropping) return;
    // Freshness changes with every watch event, and matters only to what is added here.
    if (!of_pods) {
      for (std::optional<cluster::Fresh>& fresh : unsaid_fresh) {
        if (fresh) batch.add(Kind::Fresh, now, [&](Encoder& out) { out(*fresh); });
        fresh.reset();
      }
    }
    batch.add(kind, now, write);
    holds_may_differ = segment_has_news = true;
  }

  template <typename... Values>
  void add(Kind kind, Time now, const Values&... values) {
    add_with(kind, now, [&](Encoder& out) { out(values...); });
  }

  void add_sources(const policy::Sources& next, Time now) {
    // A null list stands for the one before, as lists are long and seldom change.
    policy::Sources brief = next;
    for (const auto list : {&policy::Sources::allow_list, &policy::Sources::deny_list}) {
      auto& value = (brief.*list).value;
      if (value && value == (sources.*list).value) value.emplace(nullptr);
    }
    sources = next;
    add(Kind::Sources, now, brief);
  }

  void add_pods(const cluster::PodsListed& list, Time now) {
    std::shared_ptr<const PodChunks> chunks;
    {
      const std::scoped_lock lock(prepared_mutex);
      if (prepared_table.lock() == list.table) chunks = std::exchange(prepared, nullptr);
    }
    if (!dropping) batch.pods.push_back(chunks ? chunks : encode_pods(*list.table, false));
    add(Kind::Pods, now);
  }

  void hand_over() {
    if (batch.entries.empty()) return;
    segment_bytes += batch.bytes();
    const std::int64_t orders = batch.orders;
    if (!writer.offer(std::exchange(batch, {}))) {
      dropping = true;
      mirror_is_behind |= batch_has_pods;
      lose(orders);
    }
    batch_has_pods = false;
  }

  void lose(std::int64_t orders) {
    orders_lost += orders;
    orders_lost_in_gap += orders;
  }

  void hand_over_if_full() {
    if (batch.bytes() >= std::min(kMaxBatchBytes, limits.max_size_bytes / 50)) hand_over();
  }

  // For after a call to the Cluster has been recorded in full.
  void pass_on_if_due(Time now) {
    hand_over_if_full();
    if (!dropping && segment_bytes >= limits.max_size_bytes / kSegments) checkpoint(true, now);
  }

  void checkpoint(bool continues, Time now) {
    hand_over();
    if (continues && dropping) return;
    dropping = false;

    Checkpoint point{
        .continues = continues, .rules = rules, .sources = sources, .memory = cluster.memory()};
    if (listed[index_of(cluster::Kind::Nodes)]) point.nodes = cluster.nodes();
    if (listed[index_of(cluster::Kind::Namespaces)]) {
      point.leases.emplace();
      for (const auto& [name, lease] : cluster.leases().all()) point.leases->push_back(lease);
    }
    point.has_pods = listed[index_of(cluster::Kind::Pods)];
    for (std::size_t kind = 0; kind < point.fresh.size(); ++kind) {
      point.fresh.at(kind) = cluster.fresh_as_of(static_cast<cluster::Kind>(kind));
    }
    batch.is_checkpoint = true;
    batch.follows_on = continues;
    batch.orders_lost_before = std::exchange(orders_lost_in_gap, 0);
    batch_has_pods = std::exchange(mirror_is_behind, false);
    batch.pods.push_back(batch_has_pods ? encode_pods(cluster.pods(), false) : nullptr);
    batch.add(Kind::Checkpoint, now, [&](Encoder& out) { out(point); });
    hand_over();

    segment_started = now;
    segment_bytes = 0;
    segment_has_news = false;
    if (continues) return;
    saved_holds.clear();
    holds_may_differ = true;
    next_holds_save = next_use = now;
  }

  void save_holds(Time now) {
    const cluster::Memory memory = cluster.memory();
    next_holds_save = now + kSavePausePerHold * std::ssize(memory.holds);
    holds_may_differ = false;
    std::string encoded;
    Encoder{encoded}(memory);
    if (encoded == saved_holds) return;
    batch.add(Kind::Holds, now, [&](Encoder& /*out*/) { batch.entries += encoded; });
    segment_bytes -= std::ssize(encoded);  // It replaces the last one.
    saved_holds = std::move(encoded);
  }

  const cluster::Cluster& cluster;
  JournalLimits limits;
  std::string rules;
  policy::Sources sources;
  std::array<bool, 3> listed{};
  std::array<std::optional<cluster::Fresh>, 3> unsaid_fresh;

  Batch batch;
  bool batch_has_pods = false;
  bool dropping = false;
  bool mirror_is_behind = false;  // The writer has missed a change to the pods.
  std::int64_t orders_lost = 0;
  std::int64_t orders_lost_in_gap = 0;

  Time segment_started;
  std::int64_t segment_bytes = 0;
  bool segment_has_news = false;

  std::string saved_holds;
  bool holds_may_differ = false;
  Time next_holds_save;
  // Samples start out close together, so that a new daemon's charts are not empty.
  Duration use_interval = 1s;
  Time next_use;

  std::mutex prepared_mutex;
  std::weak_ptr<cluster::PodTable> prepared_table;
  std::shared_ptr<const PodChunks> prepared;

  Writer writer;
};

Recorder::Recorder(const std::string& path, JournalLimits limits, const cluster::Cluster& cluster,
                   std::string rules, Time now)
    : state_(std::make_unique<State>(path, limits, cluster, std::move(rules))) {
  state_->checkpoint(false, now);
}

Recorder::~Recorder() {
  state_->hand_over();
}

void Recorder::prepare(const cluster::Event& event) {
  const auto* list = std::get_if<cluster::PodsListed>(&event);
  if (list == nullptr) return;
  std::shared_ptr<const PodChunks> chunks = encode_pods(*list->table, true);
  const std::scoped_lock lock(state_->prepared_mutex);
  state_->prepared_table = list->table;
  state_->prepared = std::move(chunks);
}

void Recorder::applying(const cluster::Event& event, Time now) {
  State& state = *state_;
  if (const auto* nodes = std::get_if<cluster::NodesListed>(&event)) {
    state.listed[index_of(cluster::Kind::Nodes)] = true;
    state.add(Kind::Nodes, now, nodes->nodes);
  } else if (const auto* leases = std::get_if<cluster::LeasesListed>(&event)) {
    state.listed[index_of(cluster::Kind::Namespaces)] = true;
    state.add_with(Kind::Leases, now, [&](Encoder& out) { encode_leases(out, *leases->table); });
  } else if (const auto* pods = std::get_if<cluster::PodsListed>(&event)) {
    state.listed[index_of(cluster::Kind::Pods)] = true;
    state.add_pods(*pods, now);
  }
}

void Recorder::applied(const cluster::Event& event, bool changed, Time now) {
  using namespace cluster;
  // The writer's copy may have a pod that the Cluster saw no need to keep.
  if (!changed && !std::holds_alternative<PodGone>(event)) return;
  State& state = *state_;
  std::visit(Overloaded{
                 [&](const NodeSeen& seen) { state.add(Kind::Node, now, seen); },
                 [&](const NodeGone& gone) { state.add(Kind::NodeGone, now, gone); },
                 [&](const PodSeen& seen) { state.add(Kind::Pod, now, seen); },
                 [&](const PodGone& gone) { state.add(Kind::PodGone, now, gone); },
                 [&](const LeaseSeen& seen) { state.add(Kind::Lease, now, seen); },
                 [&](const LeaseGone& gone) { state.add(Kind::LeaseGone, now, gone); },
                 [&](const Fresh& fresh) {
                   state.unsaid_fresh.at(index_of(fresh.kind)) = Fresh{
                       fresh.kind, state.cluster.fresh_as_of(fresh.kind).value_or(fresh.as_of)};
                 },
                 [&](const StatusFetched& status) { state.add(Kind::Status, now, status); },
                 [&](const StatusFailed&) { state.add(Kind::StatusFailed, now); },
                 [&](const SourcesChanged& next) { state.add_sources(next.sources, now); },
                 [&](const Tick&) { state.add(Kind::Tick, now); },
                 [](const NodesListed&) {},
                 [](const LeasesListed&) {},
                 [](const PodsListed&) {},
             },
             event);
  state.pass_on_if_due(now);
}

void Recorder::decided(const Order& order, const cluster::Bid& bid, const policy::ClusterView& view,
                       Time now) {
  if (state_->dropping) return state_->lose(1);
  ++state_->batch.orders;
  state_->add_with(Kind::Order, now,
                   [&](Encoder& out) { encode_answer(out, order, bid.decision, bid.hold, &view); });
  state_->pass_on_if_due(now);
}

void Recorder::steered(const Pod& pod, Time now) {
  state_->add(Kind::Steer, now, pod);
  state_->pass_on_if_due(now);
}

void Recorder::configured(std::string rules, JournalLimits limits, Time now) {
  state_->limits = limits;
  state_->writer.set_limits(limits);
  state_->rules = std::move(rules);
  state_->add(Kind::Rules, now, state_->rules);
}

void Recorder::outcome(const cluster::Outcome& outcome, Time now) {
  if (outcome.kind == cluster::Outcome::Kind::Won) {
    state_->add(Kind::Won, now, outcome.hold, outcome.lease);
  } else if (outcome.kind == cluster::Outcome::Kind::LeaseEnded) {
    state_->add(Kind::LeaseEnded, now, outcome.lease);
  }
}

void Recorder::check_declined(const Order& order, const policy::Decision& decision, Time now) {
  // Anyone may send checks, so they get no room in the queue that orders may need.
  if (state_->dropping || state_->writer.backed_up()) return;
  const std::int64_t before = state_->batch.bytes();
  state_->batch.add(Kind::Check, now,
                    [&](Encoder& out) { encode_answer(out, order, decision, 0, nullptr); });
  state_->segment_bytes -= state_->batch.bytes() - before;
  state_->hand_over_if_full();
}

void Recorder::tick(const policy::ClusterView& view, Time now, bool last) {
  State& state = *state_;
  const Duration age = now - state.segment_started;
  if (state.dropping || state.writer.awaits_fresh_start()) {
    if (state.writer.drained() && (last || age >= kFreshStartPause)) state.checkpoint(false, now);
  } else if (state.segment_has_news &&
             age >= std::max<Duration>(state.limits.retention / kSegments, 1s)) {
    state.checkpoint(true, now);
  }
  if (state.dropping) return;

  if (view.doubt.empty() && (last || now >= state.next_use)) {
    state.add(Kind::Use, now, use_by_size(view));
    state.next_use = now + state.use_interval;
    state.use_interval = std::min(2 * state.use_interval, kLongestUseInterval);
  }
  if (state.holds_may_differ && (last || now >= state.next_holds_save)) state.save_holds(now);
  state.hand_over();
}

JournalStatus Recorder::status() const {
  JournalStatus status = state_->writer.status();
  status.orders_lost += state_->orders_lost;
  if (status.problem.empty() && state_->dropping) status.problem = "cannot keep up with the orders";
  return status;
}

}  // namespace bidgate::history
