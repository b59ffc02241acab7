// The state thread's side of following the chain: hook calls go out, and news of holds comes in.

#include "bidgate/daemon/context.h"
#include "chain_health.h"
#include "chain_thread.h"

namespace bidgate::daemon {
namespace {

// A follower that is this silent is stuck, perhaps on the disk.
constexpr Duration kReportLasts = std::chrono::seconds(15);
constexpr Duration kFirstListsTake = std::chrono::seconds(30);
constexpr Duration kViewLasts = std::chrono::milliseconds(500);

HookCall call_of(const Decided& decided) {
  const policy::Decision& decision = decided.bid.decision;
  HookCall call{.time = decided.now, .order = decided.order, .hold = decided.bid.hold};
  if (decision.bid && decision.price) call.price = decision.price->per_block;
  for (const policy::Reason& reason : decision.reasons) {
    call.reasons.push_back({std::string(name_of(reason.code)), "", reason.message});
  }
  return call;
}

class ChainSource final : public Feature, private Observer {
 public:
  explicit ChainSource(Context& context) : context_(context), timer_(context.loop()) {
    context.live_cluster().observe(*this);
    context.chain = [this] { return view(); };
    monitor_chain(context, [this] { return on() ? &latest_ : nullptr; });
    context.config_changed.listen([this] { follow_config(); });
    follow_config();
  }

 private:
  bool on() const { return context_.config().chain.has_value(); }

  void follow_config() {
    if (!thread_ && on()) {
      const auto post_report = [this, mailbox = context_.loop().mailbox()](ChainReport report) {
        mailbox.post([this, report = std::move(report)]() mutable { take(std::move(report)); });
      };
      thread_.emplace(
          context_.clock(), context_.copy().standby,
          ChainThread::Listeners{post_report, context_.own_leases_read, context_.unsettled_leases});
      thread_->set_sources(context_.live_cluster().sources());
      latest_.stories = thread_->first_stories();
      latest_.progress.lag = "the follower is starting";
    }
    if (thread_) thread_->configure(context_.shared_config());
    if (!on()) tell_cluster(false, {});
  }

  void decided(const Decided& decided) override {
    // An order with no owner is a trial or a screening call, and is on no chain.
    if (thread_ && on() && !decided.order.owner.empty()) thread_->called(call_of(decided));
  }

  void applied(const cluster::Event& event, bool changed, Time /*now*/) override {
    const auto* const sources = std::get_if<cluster::SourcesChanged>(&event);
    if (thread_ && changed && sources != nullptr) thread_->set_sources(sources->sources);
  }

  void take(ChainReport report) {
    if (!thread_ || !on()) return;
    tell_cluster(report.progress.current, std::move(report.news));
    // Before the first lists a view explains less, so they are worth a short wait.
    const bool unlisted = context_.live_cluster().awaited().contains(kClusterSource);
    const bool early = unlisted && context_.now() - started_ < kFirstListsTake;
    if (unlisted || !context_.why_silent().empty()) thread_->note_silence(context_.now());
    if (report.wants_view && !early) {
      thread_->explain_with(context_.live_cluster().copy(kViewLasts));
    }
    latest_ = std::move(report);
    timer_.after(kReportLasts, [this] {
      latest_.progress.problem = latest_.progress.lag = "the follower is stuck: check the disk";
      tell_cluster(false, {});
    });
  }

  void tell_cluster(bool current, std::vector<cluster::BidNews> news) {
    if (std::exchange(current_, current) == current && news.empty()) return;
    context_.live_cluster().apply(cluster::ChainRead{current, std::move(news)});
  }

  ChainView view() {
    if (!on()) return {};
    return {latest_.stories, latest_.progress.lag,
            [this](const std::string& owner, std::uint64_t dseq, ChainView::LookedUp done) {
              if (thread_) thread_->look_up(owner, dseq, std::move(done));
            }};
  }

  Context& context_;
  Time started_ = context_.now();
  ChainReport latest_;
  bool current_ = false;
  net::Timer timer_;
  std::optional<ChainThread> thread_;
};

}  // namespace

std::unique_ptr<Feature> start_chain(Context& context) {
  return std::make_unique<ChainSource>(context);
}

}  // namespace bidgate::daemon
