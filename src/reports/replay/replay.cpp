#include "bidgate/reports/replay.h"

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "bidgate/policy/placement.h"
#include "bidgate/policy/price.h"
#include "odds.h"
#include "tally.h"
#include "world.h"

namespace bidgate::reports {
namespace {

constexpr std::int64_t kSamples = 500;

// One pass over the journal. Without `other`, the figures are the recorded ones.
class Run {
 public:
  Run(const journal::Journal& journal, const Assumptions& assumptions, const config::Config* other)
      : assumptions_(assumptions),
        other_(other),
        end_(journal.end()),
        interval_((std::max(end_, assumptions.since) - assumptions.since) / kSamples + Duration(1)),
        next_sample_(assumptions.since),
        meter_(assumptions.yardstick),
        results_(assumptions.earlier) {}

  void follow(Time time, journal::Record& record) {
    if (world_.started()) {
      sample_until(time);
      if (!counting_ && time >= assumptions_.since) begin_counting();
      world_.advance(time);
    }
    std::visit([&](auto& which) { on(which, time); }, record);
  }

  Results finish() {
    if (!world_.started()) return results_;
    sample_until(end_);
    world_.advance(end_);
    sample();
    return results_;
  }

 private:
  void on(journal::Checkpoint& point, Time time) {
    if (point.continues) return;
    choose_rules(point.rules);
    // The holds that outlast a restart are those of this run's bids.
    if (diverged_ && world_.started()) point.memory = world_.saved_state();
    world_.start_from(point, rules_, time);
  }
  void on(const journal::Configured& configured, Time /*time*/) {
    choose_rules(configured.rules);
    world_.configure(rules_);
  }
  void on(cluster::Event& event, Time /*time*/) {
    has_statuses_ = has_statuses_ || std::holds_alternative<cluster::StatusFetched>(event);
    world_.apply(event);
  }
  void on(const journal::Steered& steered, Time /*time*/) { world_.steer(steered.pod); }

  void on(const journal::Answered& recorded, Time time) {
    const Order& order = recorded.order;
    ++orders_;
    leases_ += recorded.lease ? 1 : 0;
    const bool never_made = diverged_ && !recorded.bid;
    // With no lease to go by, the recorded bids are as open as the new ones.
    const bool open = never_made || (other_ != nullptr && counting_ && assumptions_.leases == 0);
    const bool lucky = open && would_win(recorded);
    // No recorded status could say when a bid that was never made is lost. Where there are none,
    // it keeps its room until its time is up, as in the daemon.
    const policy::Decision decision = !never_made || lucky || !has_statuses_
                                          ? world_.bid(order, recorded.placement)
                                          : world_.quote(order);
    if (!counting_) return;
    const journal::Answered again = answer_of(decision, world_.view());
    compare(recorded, again);
    count(results_, order, other_ == nullptr ? recorded : again);
    if (recorded.lease) {
      settle_lease(recorded, again);
    } else if (lucky && again.bid) {
      assume_lease(order, again, time);
    }
    if (diverged_) world_.stand_in_for(recorded, time);
  }

  // For a bid whose outcome the journal does not tell.
  bool would_win(const journal::Answered& recorded) {
    const Order& order = recorded.order;
    const double rate = odds_for(order, assumptions_).win_rate;
    const double luck = luck_of(orders_);
    if (order.owner.empty() || luck >= rate) return false;
    const policy::Decision quote = world_.quote(order);
    if (!quote.bid) return false;
    // A decline's own price is for the cheapest card, if it has one at all.
    const policy::Price usual =
        recorded.bid ? *recorded.price
                     : policy::price_of(order, quote.placement, policy::Unplaced::Dearest,
                                        world_.view(), *recorded_settings_, Decimal{1});
    return luck <
           rate * chance_at(quote.price->usd_per_month, usual.usd_per_month, order, assumptions_);
  }

  void settle_lease(const journal::Answered& recorded, const journal::Answered& again) {
    const Order& order = recorded.order;
    const journal::LeaseSpan& lease = *recorded.lease;
    const journal::Answered& answer = other_ == nullptr ? recorded : again;
    // Observe mode bids even where the leases that we assumed have taken the room.
    const bool crowded_out = results_.assumed_leases > 0 && again.bid && again.placement.empty() &&
                             !fits_beside_leases(order);
    if (!answer.bid || crowded_out) return world_.drop_lease(lease.namespace_name);

    const Decimal price = answer.price->usd_per_month;
    if (luck_of(leases_) >= chance_at(price, recorded.price->usd_per_month, order, assumptions_)) {
      ++results_.outbid_leases;
      diverged_ = true;
      return world_.drop_lease(lease.namespace_name);
    }
    earn(results_, {price, asks_for_gpus(order), lease.started, lease.ended}, end_);
    const bool replanned = steers() && (again.placement != recorded.placement ||
                                        recorded_settings_->mode == policy::Mode::Observe);
    if (diverged_) world_.keep_lease(lease.namespace_name, replanned);
  }

  void assume_lease(const Order& order, const journal::Answered& bid, Time time) {
    const std::vector<journal::Placed> nodes = world_.nodes_for(order, bid);
    if (nodes.empty()) return;
    const std::optional<Duration> lasts = odds_for(order, assumptions_).lease_lasts;
    const auto end = lasts ? std::optional(time + *lasts) : std::nullopt;
    const PaidLease paid{bid.price->usd_per_month, asks_for_gpus(order), time, end};
    earn(results_, paid, end_);
    ++results_.assumed_leases;
    diverged_ = true;
    world_.add_lease(order, nodes, paid);
  }

  bool fits_beside_leases(const Order& order) {
    const policy::Trial unheld = policy::Trial(world_.view()).without_holds();
    return policy::place_won(order, unheld, *rules_.settings).has_value();
  }

  void begin_counting() {
    counting_ = true;
    if (other_ == nullptr) return;
    if (!assumptions_.every_source) world_.keep_sources_of(*other_);
    choose_rules(std::string(recorded_rules_));
    if (diverged_) world_.configure(rules_);
  }

  void choose_rules(const std::string& recorded) {
    recorded_rules_ = recorded;
    rules_ = config::parse_config(recorded, "/");
    recorded_settings_ = rules_.settings;
    if (other_ == nullptr || !counting_) return;
    // The recorded orders are already divided by the overcommit of their time.
    auto settings = std::make_shared<policy::Settings>(*other_->settings);
    settings->overcommit = rules_.settings->overcommit;
    const std::string own = config::decision_yaml(rules_);
    rules_ = *other_;
    rules_.settings = std::move(settings);
    diverged_ = diverged_ || config::decision_yaml(rules_) != own;
  }

  bool steers() const { return rules_.webhook && rules_.settings->mode != policy::Mode::Observe; }

  void compare(const journal::Answered& recorded, const journal::Answered& again) {
    if (again.bid != recorded.bid) {
      ++(again.bid ? results_.newly_bid : results_.newly_declined);
      // With the same rules, a list or a feed can still differ.
      diverged_ = other_ != nullptr;
    } else if (again.bid && again.price != recorded.price) {
      ++results_.repriced;
    } else if (again.codes != recorded.codes || again.placement != recorded.placement) {
      ++results_.otherwise_changed;
    }
  }

  void sample_until(Time time) {
    for (; next_sample_ < std::min(time, end_); next_sample_ += interval_) {
      world_.advance(next_sample_);
      sample();
    }
  }

  // Before the first sync there is nothing to count. A view that is merely old is the best there
  // is.
  void sample() {
    if (world_.synced()) meter_.measure(results_, world_.view(), 1);
  }

  const Assumptions& assumptions_;
  const config::Config* other_;
  Time end_;
  Duration interval_;
  Time next_sample_;
  Meter meter_;

  World world_;
  std::string recorded_rules_;
  std::shared_ptr<const policy::Settings> recorded_settings_;
  config::Config rules_;
  bool counting_ = false;
  bool diverged_ = false;
  bool has_statuses_ = false;
  std::int64_t orders_ = 0;
  std::int64_t leases_ = 0;  // Recorded ones.
  Results results_;
};

Results run(const journal::Journal& journal, const Assumptions& assumptions,
            const config::Config* other, const journal::Progress& progress) {
  Run pass(journal, assumptions, other);
  journal.records(
      assumptions.since, [&](Time time, journal::Record& record) { pass.follow(time, record); },
      progress);
  return pass.finish();
}

}  // namespace

Results what_happened(const journal::Journal& journal, const Assumptions& assumptions,
                      const journal::Progress& progress) {
  return run(journal, assumptions, nullptr, progress);
}

Results what_if(const journal::Journal& journal, const Assumptions& assumptions,
                const config::Config& other, const journal::Progress& progress) {
  return run(journal, assumptions, &other, progress);
}

Sweep sweep_reserve(const journal::Journal& journal, const Assumptions& assumptions,
                    const config::Config& config, const journal::Progress& progress) {
  Sweep sweep(*config.settings);
  config::Config trial = config;
  for (std::size_t at = 0; at < sweep.steps.size(); ++at) {
    trial.settings = sweep.steps[at].settings;
    sweep.steps[at].results =
        what_if(journal, assumptions, trial, part_of(progress, at, sweep.steps.size()));
  }
  return sweep;
}

policy::ClusterView last_view(const journal::Journal& journal, const journal::Progress& progress) {
  World world;
  const config::Config no_rules;
  const auto follow = [&](Time time, journal::Record& record) {
    if (auto* const point = std::get_if<journal::Checkpoint>(&record)) {
      world.start_from(*point, no_rules, time);
    } else if (auto* const event = std::get_if<cluster::Event>(&record)) {
      world.apply(*event);
    }
  };
  journal.records(Time::max(), follow, progress);
  if (!world.synced()) {
    throw InputError(journal.path() + " ends before its daemon had read the cluster");
  }
  return world.view();
}

journal::Progress part_of(const journal::Progress& whole, std::size_t step, std::size_t steps) {
  if (!whole) return {};
  return
      [=](double part) { whole((static_cast<double>(step) + part) / static_cast<double>(steps)); };
}

}  // namespace bidgate::reports
