#include "accrual.h"

#include <algorithm>

#include "bidgate/policy/price.h"

namespace bidgate::reports {
namespace {

constexpr std::int64_t kAttosInANano = 1'000'000'000;
// No lease pays a trillion dollars, and no sum of such amounts overflows.
constexpr Decimal kMostUsd{1'000'000'000'000};
constexpr Duration kNearAMonthsStart = std::chrono::days(1);

Nanos nanos_of(Decimal usd) {
  return std::min(usd, kMostUsd).attos() / kAttosInANano;
}

std::int64_t whole_blocks(Int128 height) {
  return static_cast<std::int64_t>(std::clamp<Int128>(height, 0, INT64_MAX));
}

}  // namespace

Accrual::Accrual(const journal::LedgerSummary& summary, const EarningsQuestion& question)
    : question_(question),
      watched_until_(summary.watched_until),
      ours_(summary.networks_in_cluster.begin(), summary.networks_in_cluster.end()) {
  ours_.insert(summary.network);
  for (journal::Month month = question.first_month; month <= question.last_month + 1; ++month) {
    starts_.push_back(journal::start_of_month(month));
  }
  for (const auto& [name, blocks] : summary.blocks) {
    if (blocks.empty()) continue;
    Network& network = networks_[name] = {blocks.back()};
    for (const Time start : starts_) {
      const auto next = std::ranges::lower_bound(blocks, start, {}, &BlockTime::time);
      if (next == blocks.end()) {
        network.starts.push_back({INT64_MAX});
        continue;
      }
      // Blocks are taken to come evenly, between known ones and before the first.
      const bool first = next == blocks.begin();
      const Duration span = first ? journal::kPricedMonth : next->time - std::prev(next)->time;
      const std::int64_t count =
          first ? question.blocks_per_month : next->height - std::prev(next)->height;
      const Int128 since_start = Int128{(next->time - start).count()} * count / span.count();
      network.starts.push_back(
          {whole_blocks(next->height - since_start - 1),
           (first ? next->time - start : span) > kNearAMonthsStart && count > 1});
    }
  }
}

void Accrual::accrue(const journal::LedgerLease& lease, const Earn& earn) {
  if (lease.chain && !ours_.contains(lease.chain->network)) return;
  const Time end =
      lease.namespace_name.empty() ? lease.started : lease.ended.value_or(watched_until_);
  const auto network = lease.chain ? networks_.find(lease.chain->network) : networks_.end();
  if (lease.chain && lease.chain->usd_per_coin && network != networks_.end()) {
    by_blocks(*lease.chain, network->second, earn);
    const Time read_until = std::max(network->second.tip.time, lease.started);
    if (lease.open_on_chain() && end - network->second.tip.time > kChainLag) {
      by_time(read_until, end,
              policy::usd_a_month(lease.chain->price.amount, *lease.chain->usd_per_coin,
                                  question_.blocks_per_month),
              Basis::Bid, earn);
    }
  } else if (lease.bid_usd_per_month) {
    by_time(lease.started, end, *lease.bid_usd_per_month, Basis::Bid, earn);
  } else if (lease.shape && !lease.namespace_name.empty()) {
    by_time(lease.started, end, lease.shape->usd_per_month, Basis::Rates, earn);
  } else if (lease.started < starts_.back() && (end >= starts_.front() || lease.open_on_chain())) {
    ++unpriced_;
  }
}

// If the escrow ran out, it was the last blocks that went unpaid.
void Accrual::by_blocks(const journal::ChainTerms& terms, const Network& network,
                        const Earn& earn) {
  const Decimal coin = terms.usd_per_coin.value_or(Decimal{});
  const std::int64_t first = terms.created_height;
  const std::int64_t last =
      std::max(first, terms.closed_height != 0 ? terms.closed_height : network.tip.height);
  const auto paid_up_to = [&](std::int64_t height) {
    const Nanos due = nanos_of(policy::usd_a_month(terms.price.amount, coin, height - first));
    if (!terms.paid) return due;
    const Nanos paid = nanos_of(policy::usd_a_month(*terms.paid, coin, 1));
    return height == last ? paid : std::min(due, paid);
  };
  const Basis basis = terms.price.denom == "uakt" ? Basis::ChainInAkt : Basis::Chain;
  for (std::size_t at = 0; at + 1 < network.starts.size(); ++at) {
    const std::int64_t from = std::clamp(network.starts[at].height, first, last);
    const std::int64_t to = std::clamp(network.starts[at + 1].height, first, last);
    if (from >= to) continue;
    const journal::Month month = question_.first_month + static_cast<journal::Month>(at);
    if (from > first && network.starts[at].rough) rough_starts_.insert(month);
    if (to < last && network.starts[at + 1].rough) rough_starts_.insert(month + 1);
    earn(month, basis, paid_up_to(to) - paid_up_to(from));
  }
}

void Accrual::by_time(Time from, Time to, Decimal usd_per_month, Basis basis,
                      const Earn& earn) const {
  for (std::size_t at = 0; at + 1 < starts_.size(); ++at) {
    if (to <= starts_[at] || from >= starts_[at + 1] || from >= to) continue;
    const Duration ran = std::min(to, starts_[at + 1]) - std::max(from, starts_[at]);
    earn(question_.first_month + static_cast<journal::Month>(at), basis,
         nanos_of(usd_per_month) * ran.count() / journal::kPricedMonth.count());
  }
}

std::string model_name(const std::string& model) {
  return model.empty() ? "unknown" : model;
}

std::map<std::string, std::int64_t> shares_of(const journal::LedgerLease& lease) {
  if (!lease.shape) return {{model_name(""), kWholeLease}};
  const auto& costs = lease.shape->gpu_costs;
  if (costs.empty()) return {{"none", kWholeLease}};
  Nanos all = 0;
  for (const auto& [model, cost] : costs) all += nanos_of(cost);
  std::map<std::string, std::int64_t> shares;
  std::int64_t left = kWholeLease;
  for (const auto& [model, cost] : costs) {
    const auto share = static_cast<std::int64_t>(all == 0 ? kWholeLease / std::ssize(costs)
                                                          : nanos_of(cost) * kWholeLease / all);
    shares[model_name(model)] += share;
    left -= share;
  }
  shares.begin()->second += left;
  return shares;
}

}  // namespace bidgate::reports
