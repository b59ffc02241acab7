// Keeps the journal.

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/journal/recorder.h"

namespace bidgate::daemon {
namespace {

journal::JournalLimits limits_of(const config::Config& config) {
  return {config.journal->retention, config.journal->max_size_bytes};
}

std::int64_t orders_of_standbys(const Context& context) {
  const auto& stand_in = context.handover.stand_in;
  return stand_in && !context.copy().standby ? stand_in->orders : 0;
}

class JournalKeeper final : public Feature, private Observer {
 public:
  explicit JournalKeeper(Context& context)
      : context_(context),
        recorder_(context.config().journal->path, limits_of(context.config()),
                  context.live_cluster().cluster(), config::decision_yaml(context.config()),
                  context.now(), orders_of_standbys(context)),
        timer_(context.loop()) {
    context.live_cluster().observe(*this);
    context.list_built.listen([this](const cluster::Event& event) { recorder_.prepare(event); });
    context.checked.listen([this](const Order& order, const policy::Decision& decision) {
      if (!decision.bid) recorder_.check_declined(order, decision, context_.now());
    });
    timer_.every(journal::Recorder::kTickPeriod, [this] { tick(false); });

    context.health().add("journal", [this] { return check(); });
    const auto metric = [this](std::int64_t journal::JournalStatus::* field) {
      return [this, field] { return static_cast<double>(recorder_.status().*field); };
    };
    Metrics& metrics = context.metrics();
    metrics.counter("bidgate_journal_orders_total", "Orders written to the journal.",
                    metric(&journal::JournalStatus::orders_written));
    metrics.counter("bidgate_journal_lost_orders_total",
                    "Orders that were answered while the journal could not be written.",
                    metric(&journal::JournalStatus::orders_lost));
    metrics.gauge("bidgate_journal_size_bytes", "The size of the journal's file.",
                  metric(&journal::JournalStatus::size_bytes));
  }

  ~JournalKeeper() override { tick(true); }

 private:
  void applying(const cluster::Event& event, Time now) override { recorder_.applying(event, now); }
  void applied(const cluster::Event& event, bool changed, Time now) override {
    recorder_.applied(event, changed, now);
  }
  void decided(const Decided& decided) override {
    recorder_.decided(decided.order, decided.bid, decided.view, decided.now, decided.took);
  }
  void steered(const Pod& pod, bool dry_run, Time now) override {
    if (!dry_run) recorder_.steered(pod, now);
  }
  void configured(Time now) override {
    recorder_.configured(config::decision_yaml(context_.config()), limits_of(context_.config()),
                         now);
  }
  void outcome(const cluster::Outcome& outcome, Time now) override {
    recorder_.outcome(outcome, now);
  }

  void tick(bool last) { recorder_.tick(context_.live_cluster().view(), context_.now(), last); }

  Finding check() const {
    const journal::JournalStatus status = recorder_.status();
    const std::string lost =
        status.orders_lost == 0 ? "" : fmt::format(" ({} orders not recorded)", status.orders_lost);
    if (status.problem.empty()) return Finding::ok("recording" + lost);
    return Finding::warn(fmt::format("the journal {}. Bidding goes on{}", status.problem, lost));
  }

  Context& context_;
  journal::Recorder recorder_;
  net::Timer timer_;
};

}  // namespace

std::unique_ptr<Feature> start_journal(Context& context) {
  if (!context.config().journal) return nullptr;
  return std::make_unique<JournalKeeper>(context);
}

}  // namespace bidgate::daemon
