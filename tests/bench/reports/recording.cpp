#include "recording.h"

#include <stdexcept>
#include <thread>

namespace bidgate::bench {
namespace {

// As often as the journal takes a sample.
constexpr Duration kWritePeriod = std::chrono::minutes(5);
// Time runs faster here than a disk does, and the recorder drops what finds no room.
constexpr std::int64_t kMostOrdersWaiting = 1000;
constexpr std::size_t kStoriesAtOnce = 5000;

journal::JournalLimits limits_in(const config::Config& config) {
  const config::Journal journal = config.journal.value_or(config::Journal{});
  return {journal.retention, journal.max_size_bytes};
}

std::string path_in(const config::Config& config) {
  if (!config.journal) throw std::runtime_error("the config has no journal");
  return config.journal->path;
}

std::vector<Pod> pods_of(const Tenancy& tenancy) {
  std::vector<Pod> pods;
  for (std::size_t index = 0; index < tenancy.nodes.size(); ++index) {
    const Service& service = tenancy.order.services.at(index);
    for (std::int64_t replica = 0; replica < service.count; ++replica) {
      pods.push_back({tenancy.lease.namespace_name, "web-" + std::to_string(pods.size()),
                      tenancy.nodes[index], replica_request(service, {}), 0, true});
    }
  }
  return pods;
}

// As a scheduler would that knows of no reserve.
std::string any_node_for(const Service& service, const policy::ClusterView& view,
                         std::size_t first) {
  const Resources request = replica_request(service, {});
  for (std::size_t tried = 0; tried < view.nodes.size(); ++tried) {
    const policy::NodeView& node = view.nodes[(first + tried) % view.nodes.size()];
    const auto has_room = [&](Resource each) {
      return node.used[each] + request[each] * service.count <= node.allocatable[each];
    };
    if (std::ranges::all_of(kAllResources, has_room)) return node.name;
  }
  return "";
}

}  // namespace

HistoryRecording::HistoryRecording(const config::Config& config, const FinalCluster& cluster,
                                   ChainPosition position)
    : position_(std::move(position)),
      now_(position_.first_block_time),
      cluster_(config.settings, {}),
      recorder_(path_in(config), limits_in(config), cluster_, config::decision_yaml(config), now_),
      store_(journal::StoryStore::for_writing(journal::stories_path(path_in(config)),
                                              limits_in(config))) {
  const auto pods = std::make_shared<cluster::PodTable>();
  for (const Pod& pod : cluster.own_pods) pods->put(pod);
  apply(cluster::NodesListed{cluster.nodes});
  apply(cluster::LeasesListed{std::make_shared<cluster::LeaseTable>()});
  apply(cluster::PodsListed{pods});
  using enum cluster::Kind;
  for (const cluster::Kind kind : {Nodes, Namespaces, Pods})
    apply(cluster::Fresh{kind, Time::max()});
}

void HistoryRecording::pass_to(Time time) {
  now_ = std::max(now_, time);
  if (now_ - written_ < kWritePeriod) return;
  apply(cluster::Tick{});
  write(kMostOrdersWaiting);
  if (stories_.size() >= kStoriesAtOnce)
    store_->write(position_, std::exchange(stories_, {}), now_);
}

policy::Decision HistoryRecording::bid(const Order& order) {
  cluster::Bid bid = cluster_.bid(order, now_);
  recorder_.decided(order, bid, cluster_.view(now_), now_);
  ++orders_;
  tell_outcomes();
  return std::move(bid.decision);
}

std::vector<std::string> HistoryRecording::nodes_of(const Order& order,
                                                    const policy::Placement& placement) {
  std::vector<std::string> nodes(order.services.size());
  for (const journal::Placed& placed : journal::by_name(placement, cluster_.view(now_))) {
    if (nodes.at(placed.service).empty()) nodes[placed.service] = placed.node;
  }
  for (std::size_t index = 0; placement.empty() && index < nodes.size(); ++index) {
    nodes[index] =
        any_node_for(order.services[index], cluster_.view(now_), static_cast<std::size_t>(orders_));
  }
  return nodes;
}

void HistoryRecording::start(const Tenancy& tenancy) {
  now_ += std::chrono::milliseconds(1);  // A lease comes after its bid.
  apply(cluster::LeaseSeen{tenancy.lease});
  for (const Pod& pod : pods_of(tenancy)) apply(cluster::PodSeen{pod});
}

void HistoryRecording::end(const Tenancy& tenancy) {
  for (const Pod& pod : pods_of(tenancy)) apply(cluster::PodGone{pod.namespace_name, pod.name});
  apply(cluster::LeaseGone{tenancy.lease.namespace_name});
}

void HistoryRecording::finish() {
  write(0);
  store_->write(position_, stories_, now_);
}

void HistoryRecording::apply(const cluster::Event& event) {
  recorder_.prepare(event);
  recorder_.applying(event, now_);
  recorder_.applied(event, cluster_.apply(event, now_), now_);
  tell_outcomes();
}

void HistoryRecording::tell_outcomes() {
  for (const cluster::Outcome& outcome : cluster_.take_outcomes()) recorder_.outcome(outcome, now_);
}

void HistoryRecording::write(std::int64_t most_waiting) {
  written_ = now_;
  recorder_.tick(cluster_.view(now_), now_, most_waiting == 0);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const journal::JournalStatus status = recorder_.status();
    if (!status.problem.empty()) throw std::runtime_error("the journal " + status.problem);
    if (orders_ - status.orders_written <= most_waiting) return;
  }
}

}  // namespace bidgate::bench
