#include "bidgate/reports/observe.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/api/decision.h"
#include "bidgate/config/config.h"
#include "bidgate/journal/timeline.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "harm.h"
#include "payments.h"
#include "verdict.h"

namespace bidgate::reports {
namespace {

constexpr std::size_t kMostLeasesListed = 50;

std::vector<std::string> distinct_codes(std::string_view codes) {
  std::vector<std::string> distinct;
  for (const std::string_view code : text::split(codes, ',')) {
    if (!code.empty() && std::ranges::count(distinct, code) == 0) distinct.emplace_back(code);
  }
  return distinct;
}

std::string asked_words(const Order& order) {
  const Resources total = reservation_totals(order);
  std::string words =
      fmt::format("{} CPU, {}", format_cpus(total.cpu_millis), format_bytes(total.memory_bytes));
  if (total.gpus > 0) words += ", " + counted(total.gpus, "GPU");
  const std::string cards = api::name_cards(order);
  return cards.empty() ? words : words + " (" + cards + ")";
}

// One pass over the journal.
class Observation final : public journal::Timeline {
 public:
  Observation(const journal::Journal& journal, Time since)
      : report_{.from = std::max(since, journal.start()), .estimated = false},
        wants_cluster_(journal::has_won_against_the_rules(journal.path(), since)),
        since_(since),
        payments_(journal),
        harm_(report_.from) {
    report_.to = std::max(report_.from, journal.end());
  }

  api::Observed finish(std::int64_t orders_lost) {
    report_.mode = name_of(mode_);
    report_.observed_hours = {std::chrono::duration<double, std::ratio<3600>>(observed_).count()};
    for (const auto& [code, takings] : by_code_) report_.reasons.push_back({code, takings});
    std::ranges::stable_sort(report_.reasons, std::greater{}, [](const api::FlaggedBy& row) {
      return std::tuple(row.takings.paid_usd.amount, row.takings.usd_per_month.amount,
                        row.takings.orders);
    });
    report_.leases_omitted = report_.flagged.won - std::ssize(report_.leases);
    report_.protects = harm_.finish();
    judge(report_);
    if (report_.orders > 0) add_notes(orders_lost);
    return std::move(report_);
  }

 private:
  void time_is(Time time, bool gap) override {
    const Time from = std::max(std::exchange(now_, time), report_.from);
    if (!gap && mode_ == policy::Mode::Observe && time > from) observed_ += time - from;
    harm_.time_is(time, gap);
  }

  void rules(std::string_view yaml) override {
    if (yaml == rules_) return;
    rules_ = yaml;
    policy::Settings settings = config::parse_settings(yaml);
    mode_ = settings.mode;
    adaptive_ = settings.reserve.per_idle_gpu.adaptive;
    harm_.configure(std::move(settings));
  }

  void order(const journal::OrderRow& row,
             const std::optional<journal::LeaseSpan>& lease) override {
    if (row.time < since_) return;
    if (row.has_gpus && harm_.strands_any() &&
        row.codes.find(name_of(policy::ReasonCode::NoCapacity)) != std::string_view::npos) {
      harm_.found_no_room(row.decoded().order);
    }
    if (mode_ != policy::Mode::Observe) return void(++report_.other_modes_orders);
    if (report_.orders++ == 0) first_rules_ = rules_;
    if (!row.bid) return;
    const std::vector<std::string> codes = distinct_codes(row.codes);
    for_each_total(codes, [](api::Takings& total) { ++total.orders; });
    if (lease) add_lease(row, *lease, codes);
    last_rules_differ_ = rules_ != first_rules_;
  }

  void for_each_total(const std::vector<std::string>& codes, const auto& add) {
    add(report_.bids);
    if (!codes.empty()) add(report_.flagged);
    for (const std::string& code : codes) add(by_code_[code]);
  }

  void add_lease(const journal::OrderRow& row, const journal::LeaseSpan& span,
                 const std::vector<std::string>& codes) {
    const journal::Answered answer = row.decoded();
    if (!answer.price) throw InputError("the journal is corrupt: a bid has no price");
    const Decimal price = answer.price->usd_per_month;
    const std::string owner(row.owner);
    const Payments::Paid paid = payments_.of(owner, span, price);
    report_.estimated = report_.estimated || paid.estimated;
    for_each_total(codes, [&](api::Takings& total) {
      ++total.won;
      total.paid_usd.amount += paid.usd;
      if (!paid.runs) return;
      ++total.running;
      total.usd_per_month.amount += price;
    });
    if (codes.empty()) return;
    lacks_learnt_ = lacks_learnt_ || (adaptive_ && !has_learnt_);
    harm_.flag(span, paid.usd,
               std::ranges::count(codes, name_of(policy::ReasonCode::NoCapacity)) > 0);

    std::vector<api::FlaggedLease>& listed = report_.leases;
    const auto place =
        std::ranges::upper_bound(listed, paid.usd, std::greater{},
                                 [](const api::FlaggedLease& one) { return one.paid_usd.amount; });
    listed.insert(place, {owner,
                          paid.dseq ? std::optional(std::to_string(*paid.dseq)) : std::nullopt,
                          asked_words(answer.order),
                          codes,
                          text::printable(row.why),
                          span.started,
                          span.ended,
                          {price},
                          {paid.usd},
                          paid.estimated});
    if (listed.size() > kMostLeasesListed) listed.pop_back();
  }

  void add_notes(std::int64_t orders_lost) {
    const auto note = [&](bool applies, std::string words) {
      if (applies) report_.notes.push_back(std::move(words));
    };
    note(report_.other_modes_orders > 0,
         fmt::format("Orders that came in another mode, and are left out: {}.",
                     report_.other_modes_orders));
    note(orders_lost > 0,
         fmt::format("Orders that came while the journal could not be written: {}.", orders_lost));
    note(last_rules_differ_,
         "The config changed in this period, and each order was judged by that of its time. A "
         "shorter period shows today's alone.");
    note(!payments_.problem().empty(),
         "The chain's figures are left out: " + payments_.problem() + ".");
    note(report_.estimated,
         "Some figures are estimates: a bid's price for as long as its namespace was there, or a "
         "payment in AKT at one rate. Following the chain gives the payments.");
    note(report_.protects.stranding_leases > 0,
         fmt::format("Nobody can know whether the stranded GPUs would have been leased. The most "
                     "is at your rates, all of the time. The likely worth is {}% of that, which is "
                     "how much your other GPUs were leased.",
                     report_.protects.gpus_leased_percent));
    note(lacks_learnt_,
         "For a part of this period, the journal lacks what the reserve had learnt. A GPU then "
         "counts as needing the starting amounts.");
    note(report_.flagged.won > 0,
         "The room of a declined lease might have gone to other orders, some of them declined "
         "here. To work that out, run `bidgate replay` with a config that enforces.");
  }

  bool wants_cluster() const override { return wants_cluster_; }
  void learnt(std::vector<policy::GpuForecast> forecasts) override {
    has_learnt_ = true;
    harm_.learnt(std::move(forecasts));
  }
  void forget_nodes() override { harm_.forget_nodes(); }
  void forget_pods() override { harm_.forget_pods(); }
  void node(Node node) override { harm_.node(std::move(node)); }
  void node_gone(const std::string& name) override { harm_.node_gone(name); }
  void pod(const Pod& pod) override { harm_.pod(pod); }
  void pod_gone(const cluster::PodGone& pod) override { harm_.pod_gone(pod); }

  api::Observed report_;
  bool wants_cluster_;
  Time since_, now_;
  Duration observed_{};
  Payments payments_;
  HarmMeter harm_;
  std::map<std::string, api::Takings> by_code_;
  std::string rules_, first_rules_;
  policy::Mode mode_ = policy::Mode::Enforce;
  bool adaptive_ = false, has_learnt_ = false, lacks_learnt_ = false, last_rules_differ_ = false;
};

}  // namespace

api::Observed report_observed(const journal::Journal& journal, Time since,
                              const journal::Progress& progress) {
  Observation observation(journal, since);
  journal::follow(journal.path(), since, observation, progress);
  return observation.finish(journal.orders_lost(since));
}

}  // namespace bidgate::reports
