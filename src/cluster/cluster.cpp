#include "bidgate/cluster/cluster.h"

#include <utility>

#include "bidgate/policy/placement.h"
#include "state.h"

namespace bidgate::cluster {

Cluster::Cluster(std::shared_ptr<const policy::Settings> settings, Timing timing)
    : state_(std::make_unique<State>(std::move(settings), timing)) {}

Cluster::~Cluster() = default;
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;

void Cluster::configure(std::shared_ptr<const policy::Settings> settings, Timing timing) {
  if (settings->overcommit != state_->settings->overcommit) {
    state_->holds.restore(state_->holds.save(), state_->holds.last_id(), settings->overcommit);
  }
  state_->settings = std::move(settings);
  state_->timing = timing;
  state_->holds.count_cpu_replicas(state_->settings->reserve.update_headroom.largest_replica);
  state_->inventory.unsettle();
  state_->learner.prices_changed();
  state_->holds.room_changed();
}

const std::shared_ptr<const policy::Settings>& Cluster::settings() const {
  return state_->settings;
}

bool Cluster::apply(const Event& event, Time now) {
  state_->learner.forecast(state_->settings->pricing, now);
  bool expired = state_->holds.expire(now, state_->timing.hold_ttl);
  expired = state_->touched(state_->updates.expire(now)) || expired;
  return std::visit([&](const auto& which) { return state_->on(which, now); }, event) || expired;
}

policy::Request Cluster::request_of(const std::string& owner) const {
  if (state_->settings->limits.per_owner.empty()) return {};
  return {.owner_has = owner_has(owner), .owner_holds = state_->holds.held_by(owner)};
}

policy::Decision Cluster::decide(const Order& order, Time now, const policy::Placement& plan) {
  apply(Tick{}, now);
  policy::Request request = request_of(order.owner);
  request.plan = plan;
  return policy::decide(order, state_->view_for(order), *state_->settings, request);
}

std::optional<policy::Decision> Cluster::decide_quickly(const Order& order, Time now) {
  if (order.services.size() > kFewServices) return std::nullopt;
  apply(Tick{}, now);
  policy::Request request = request_of(order.owner);
  request.effort = policy::Effort::Brief;
  policy::Decision decision =
      policy::decide(order, state_->view_for(order), *state_->settings, request);
  if (decision.has(policy::ReasonCode::SearchLimit)) return std::nullopt;
  return decision;
}

Bid Cluster::hold(const Order& order, policy::Decision decision, Time now) {
  Bid result{std::move(decision)};
  if (result.decision.bid && !order.owner.empty()) {
    result.hold = state_->holds.add(order, result.decision.placement, *state_->settings, now);
    state_->provider_count.add(result.hold, state_->settings->overcommit);
  }
  return result;
}

bool Cluster::blocked_only_by_holds(const Order& order, Time now) {
  if (state_->holds.live().empty()) return false;
  state_->settle(now);
  const policy::ClusterView& as_it_is = state_->view_for(order);
  policy::Request request = request_of(order.owner);
  request.effort = policy::Effort::Brief;
  return policy::passes_without_holds(order, as_it_is, *state_->settings, request) &&
         !policy::passes(order, as_it_is, *state_->settings, request);
}

Steer Cluster::steer(const Pod& pod, bool dry_run, Time now) {
  if (!dry_run) apply(Tick{}, now);
  const policy::Settings& settings = *state_->settings;
  if (!view(now).doubt.empty() || settings.mode == policy::Mode::Observe) return {};
  const auto [node, wait] = state_->steering.steer(pod, dry_run, settings, now);
  if (!node) return {.wait = wait};
  return {state_->inventory.view().nodes[*node].name};
}

const policy::ClusterView& Cluster::counted_view(Time now) {
  state_->provider_count.before_reading(state_->settings->overcommit);
  return view(now);
}

const policy::ClusterView& Cluster::view(Time now) {
  state_->settle(now);
  return state_->inventory.view();
}

Resources Cluster::owner_has(const std::string& owner) const {
  Resources total = state_->holds.held_by(owner);
  for (const Lease* lease : leases().of_owner(owner)) {
    total += pods().load_of(lease->namespace_name).total;
  }
  return total;
}

std::vector<Outcome> Cluster::take_outcomes() {
  return std::exchange(state_->outcomes, {});
}

std::size_t Cluster::open_holds() const {
  return state_->holds.keeping_room();
}

std::vector<Resources> Cluster::reservations() const {
  std::vector<Resources> totals;
  totals.reserve(state_->holds.live().size());
  for (const HoldId id : state_->holds.live()) totals.push_back(state_->holds.at(id).reservation);
  return totals;
}

std::optional<Time> Cluster::fresh_as_of(Kind kind) const {
  return state_->inventory.fresh_as_of(kind);
}

const PodTable& Cluster::pods() const {
  return state_->inventory.pods();
}

const LeaseTable& Cluster::leases() const {
  return state_->inventory.leases();
}

RunningLease Cluster::running(const Lease& lease) const {
  const Inventory& inventory = state_->inventory;
  RunningLease running{lease, pods().of_lease(lease.namespace_name)};
  for (Pod& pod : running.pods) {
    running.asked_cards.push_back(pod.needs.cards);
    if (const std::optional<NodeId> id = inventory.find_node(pod.node)) {
      const policy::ClusterView& view = inventory.view();
      const std::string& architecture = view.hardware[view.nodes[*id].hardware].architecture;
      if (!architecture.empty()) pod.needs.architecture = architecture;
    }
    if (pod.request.gpus == 0) continue;
    const Service asked = service_like(pod.request, pod.needs);
    std::vector<InstalledCards> has;
    for (Card& card : inventory.cards_of(pod.node)) {
      if (policy::accepts(asked, card)) has.push_back({std::move(card)});
    }
    if (!has.empty()) pod.needs.cards = std::move(has);
  }
  return running;
}

std::vector<Node> Cluster::nodes() const {
  return state_->inventory.nodes();
}

SavedState Cluster::saved_state() const {
  return {state_->holds.save(),   state_->holds.last_id(), state_->provider,
          state_->updates.save(), state_->learner.save(),  state_->holds.chain_current()};
}

void Cluster::restore(const SavedState& memory) {
  state_->holds.restore(memory.holds, memory.last_hold, state_->settings->overcommit);
  state_->holds.set_chain_current(memory.chain_current);
  state_->provider = memory.provider;
  state_->updates.restore(memory.updates);
  state_->inventory.unsettle();
  state_->learner.restore(memory.gpus);
  state_->match_all_leases();
}

}  // namespace bidgate::cluster
