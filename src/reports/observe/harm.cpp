#include "harm.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "bidgate/policy/placement.h"
#include "bidgate/policy/price.h"
#include "bidgate/policy/reserve.h"
#include "replay/tally.h"

namespace bidgate::reports {
namespace {

constexpr std::int64_t kMillisPerGpu = 1000;
// The scheduler binds a pod that fits within seconds.
constexpr Duration kLongestUsualWait = std::chrono::minutes(1);
constexpr std::ptrdiff_t kMostNodesTried = 64;
// Forecasts move slowly, and each new one has the nodes measured again.
constexpr Duration kForecastPausePerNode = std::chrono::seconds(2);

std::size_t key_of_pod(const std::string& namespace_name, const std::string& name) {
  std::size_t key = std::hash<std::string>{}(namespace_name);
  boost::hash_combine(key, std::hash<std::string>{}(name));
  return key;
}

bool has_cards(const Node& node) {
  return node.allocatable.gpus > 0 || !node.hardware.cards.empty();
}

}  // namespace

void HarmMeter::time_is(Time time, bool gap) {
  if (gap) end_waits();
  // All the changes of one moment are measured together.
  if (time > now_ && !changed_.empty()) measure();
  now_ = std::max(now_, time);
}

void HarmMeter::configure(policy::Settings settings) {
  settings_ = std::move(settings);
  for (std::uint32_t at = 0; at < sites_.size(); ++at) changed_.insert(at);
}

void HarmMeter::learnt(std::vector<policy::GpuForecast> forecasts) {
  if (forecasts == forecasts_ || now_ < next_forecasts_) return;
  forecasts_ = std::move(forecasts);
  next_forecasts_ = now_ + kForecastPausePerNode * std::ssize(sites_);
  for (std::uint32_t at = 0; at < sites_.size(); ++at) {
    if (!sites_[at].culprits.empty()) changed_.insert(at);
  }
}

void HarmMeter::forget_nodes() {
  for (const auto& [name, at] : site_numbers_) node_gone(name);
}

void HarmMeter::forget_pods() {
  end_waits();
  pods_.clear();
  for (std::uint32_t at = 0; at < sites_.size(); ++at) {
    sites_[at] = {std::move(sites_[at].node), sites_[at].known};
    changed_.insert(at);
  }
}

void HarmMeter::node(Node node) {
  const std::uint32_t at = site_named(node.name);
  sites_[at].node = {.exclusion = node.exclusion,
                     .allocatable = node.allocatable,
                     .hardware = {.cards = std::move(node.hardware.cards)},
                     .passthrough_gpus = node.passthrough_gpus};
  sites_[at].known = true;
  changed_.insert(at);
}

void HarmMeter::node_gone(const std::string& name) {
  const std::uint32_t at = site_named(name);
  sites_[at].node.exclusion = Exclusion::Absent;
  changed_.insert(at);
}

void HarmMeter::pod(const Pod& pod) {
  const std::size_t key = key_of_pod(pod.namespace_name, pod.name);
  const bool flagged = flagged_.contains(pod.namespace_name);
  if (pod.node.empty()) {
    if (flagged) waiting_.try_emplace(key, pod.namespace_name, now_);
    return;
  }
  remove_pod(key, pod.namespace_name);
  const std::uint32_t site = site_named(pod.node);
  if (sites_[site].known && !has_cards(sites_[site].node)) return;
  const Shape shape{pod.request, pod.lease, flagged};
  const auto [numbered, is_new] = shape_numbers_.try_emplace(shape, shapes_.size());
  if (is_new) shapes_.push_back(shape);
  count_pod(pods_[key] = {site, numbered->second}, pod.namespace_name, 1);
}

void HarmMeter::pod_gone(const cluster::PodGone& pod) {
  remove_pod(key_of_pod(pod.namespace_name, pod.name), pod.namespace_name);
}

void HarmMeter::flag(const journal::LeaseSpan& lease, Decimal paid, bool unfit) {
  if (flagged_.size() > 2 * flagged_after_sweep_) {
    std::erase_if(flagged_,
                  [&](const auto& one) { return one.second.ended.value_or(now_) < now_; });
    flagged_after_sweep_ = flagged_.size();
  }
  flagged_[lease.namespace_name] = {lease.ended, paid, unfit};
  if (!unfit) return;
  ++harm_.unfit_leases;
  harm_.unfit_paid_usd.amount += paid;
}

void HarmMeter::found_no_room(const Order& order) {
  const auto service = std::ranges::max_element(order.services, {}, &Service::gpus);
  if (service == order.services.end()) return;
  const Resources replica = replica_request(*service, settings_.overcommit);
  const auto kept_out = [&](std::uint32_t at) {
    const Site& site = sites_[at];
    const Resources free = site.node.allocatable - site.used;
    const auto suits = [&](const InstalledCards& some) {
      return policy::accepts(*service, some.card);
    };
    return replica.gpus <= free.gpus && !replica.fits_in(free) &&
           replica.fits_in(free + site.flagged) &&
           std::ranges::any_of(site.node.hardware.cards, suits);
  };
  const auto end = std::next(stranding_.begin(), std::min(std::ssize(stranding_), kMostNodesTried));
  if (std::any_of(stranding_.begin(), end, kept_out)) ++harm_.gpu_orders_blocked;
}

api::Protected HarmMeter::finish() {
  end_waits();
  measure();
  constexpr double kHour = std::chrono::duration_cast<Duration>(std::chrono::hours(1)).count();
  harm_.gpu_hours = {static_cast<double>(stranded_time_) / kMillisPerGpu / kHour};
  // Stranded GPUs could not be leased, so they say nothing of the demand.
  if (const Int128 on_offer = gpu_time_ - stranded_time_; on_offer > 0) {
    harm_.gpus_leased_percent =
        static_cast<std::int64_t>(std::min<Int128>((200 * leased_time_ / on_offer + 1) / 2, 100));
  }
  harm_.likely_worth_usd = {
      Decimal::from_attos(harm_.gpu_worth_usd.amount.attos() / 100 * harm_.gpus_leased_percent)};
  return harm_;
}

std::uint32_t HarmMeter::site_named(const std::string& name) {
  const auto [found, is_new] = site_numbers_.try_emplace(name, sites_.size());
  if (is_new) {
    sites_.emplace_back();
    loads_.emplace_back();
  }
  return found->second;
}

void HarmMeter::count_pod(Bound bound, const std::string& namespace_name, std::int64_t sign) {
  Site& site = sites_[bound.site];
  const Shape& shape = shapes_[bound.shape];
  site.used += shape.request * sign;
  if (shape.lease) site.leased_gpus += shape.request.gpus * sign;
  if (shape.flagged) {
    site.flagged += shape.request * sign;
    site.culprits[namespace_name] += sign;
    if (site.culprits[namespace_name] <= 0) site.culprits.erase(namespace_name);
  }
  if (shape.flagged || !site.culprits.empty() || shape.request.gpus > 0)
    changed_.insert(bound.site);
}

void HarmMeter::remove_pod(std::size_t key, const std::string& namespace_name) {
  if (const auto wait = waiting_.extract(key)) count_wait(namespace_name, wait.mapped().second);
  if (const auto bound = pods_.find(key); bound != pods_.end()) {
    count_pod(bound->second, namespace_name, -1);
    pods_.erase(bound);
  }
}

HarmMeter::Load HarmMeter::load_of(const Site& site) const {
  if (site.node.exclusion != Exclusion::None || !has_cards(site.node)) return {};
  Load load{site.node.allocatable.gpus, site.leased_gpus};
  if (site.culprits.empty()) return load;

  policy::ClusterView view{.forecasts = forecasts_};
  policy::NodeView& node = view.nodes.emplace_back();
  policy::describe_node(view, 0, site.node);
  const policy::Rooms rooms(view, settings_.reserve);
  const auto stranded_with = [&](const Resources& used) {
    node.used = used;
    const policy::GpuFraction gpus = rooms.stranded_on(node);
    return static_cast<std::int64_t>(Int128{gpus.numerator} * kMillisPerGpu / gpus.denominator);
  };
  load.stranded_millis =
      std::max<std::int64_t>(stranded_with(site.used) - stranded_with(site.used - site.flagged), 0);
  const Card card = policy::priced_card({.gpus = 1}, site.node.hardware, settings_.pricing);
  load.stranded_usd_per_month =
      Decimal::from_attos(policy::gpu_rate(card, settings_.pricing).attos() / kMillisPerGpu) *
      load.stranded_millis;
  return load;
}

void HarmMeter::measure() {
  const Duration time =
      std::max(now_ - std::max(std::exchange(accrued_to_, now_), since_), Duration{});
  gpu_time_ += Int128{load_.gpus} * kMillisPerGpu * time.count();
  leased_time_ += Int128{load_.leased_gpus} * kMillisPerGpu * time.count();
  stranded_time_ += Int128{load_.stranded_millis} * time.count();
  harm_.gpu_worth_usd.amount += paid_for(time, load_.stranded_usd_per_month);

  for (const std::uint32_t at : std::exchange(changed_, {})) {
    const Load load = load_of(sites_[at]);
    const Load before = std::exchange(loads_[at], load);
    load_ = {
        load_.gpus + load.gpus - before.gpus,
        load_.leased_gpus + load.leased_gpus - before.leased_gpus,
        load_.stranded_millis + load.stranded_millis - before.stranded_millis,
        load_.stranded_usd_per_month + load.stranded_usd_per_month - before.stranded_usd_per_month};
    if (load.stranded_millis == 0) {
      stranding_.erase(at);
      continue;
    }
    stranding_.insert(at);
    for (const auto& [name, pods] : sites_[at].culprits) {
      const auto lease = flagged_.find(name);
      if (lease != flagged_.end() && !std::exchange(lease->second.stranded, true)) {
        ++harm_.stranding_leases;
      }
    }
  }
  harm_.most_gpus_stranded = std::max(harm_.most_gpus_stranded,
                                      (load_.stranded_millis + kMillisPerGpu - 1) / kMillisPerGpu);
}

void HarmMeter::count_wait(const std::string& namespace_name, Time since) {
  const auto found = flagged_.find(namespace_name);
  if (found == flagged_.end() || now_ - since < kLongestUsualWait) return;
  Flagged& lease = found->second;
  if (std::exchange(lease.had_no_node, true)) return;
  ++harm_.leases_without_node;
  if (lease.unfit) return;
  ++harm_.unfit_leases;
  harm_.unfit_paid_usd.amount += lease.paid;
}

void HarmMeter::end_waits() {
  for (const auto& [key, wait] : std::exchange(waiting_, {})) count_wait(wait.first, wait.second);
}

}  // namespace bidgate::reports
