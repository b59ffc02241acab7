// Keeps the ledger, and offers it to the reports.

#include <atomic>

#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/report_worker.h"
#include "bidgate/journal/ledger_scribe.h"
#include "bidgate/journal/story_store.h"
#include "earnings_route.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kSamplePeriod = std::chrono::seconds(1);
// A crash loses this much GPU time.
constexpr Duration kLongestUnwritten = std::chrono::seconds(30);
// Telling all the leases of a large cluster takes seconds, and the next start does so anyway.
constexpr int kMostLastTurns = 64;

// Writes what is left, once the worker has stopped. No bid waits for it by then.
struct LastWrite {
  ~LastWrite() {
    try {
      for (int turn = 0; turn < kMostLastTurns && scribe.tell_more(); ++turn) ledger.write();
      ledger.write();
    } catch (const std::exception& error) {
      log::debug("the ledger's last notes were not written: {}", error.what());
    }
  }

  journal::LedgerScribe& scribe;
  journal::Ledger& ledger;
};

class LedgerKeeper final : public Feature, private Observer {
 public:
  explicit LedgerKeeper(Context& context)
      : context_(context),
        ledger_(context.config().journal ? context.config().journal->path : "",
                context.config().settings, context.now(), [this] { stop_if_asked(); }),
        scribe_(context.live_cluster().cluster(), ledger_),
        chain_is_followed_(context.config().chain.has_value()),
        timer_(context.loop()) {
    context.live_cluster().observe(*this);
    context.own_leases_read.listen([this](const OwnLeaseNews& news) { ledger_.add(news); });
    context.lease_prices = [this](const auto& visit) { give_prices(visit); };
    context.unsettled_leases = [this] { return ledger_.unsettled(); };
    context.health().add("ledger", [this] { return check(); });
    context.routes().get("/v1/earnings",
                         [this](const net::Request& request, const net::Responder& respond) {
                           answer(request, respond);
                         });
    timer_.every(kSamplePeriod, [this] { tick(); });
    submit_write();
  }

  ~LedgerKeeper() override {
    stopping_ = true;
    sample();
  }

 private:
  void applying(const cluster::Event& event, Time now) override { scribe_.applying(event, now); }
  void applied(const cluster::Event& event, bool changed, Time now) override {
    scribe_.applied(event, changed, now);
    if (!scribe_.has_seen_cluster() && std::holds_alternative<cluster::Fresh>(event))
      context_.loop().post([this] { tick(); });
  }
  void decided(const Decided& decided) override { scribe_.decided(decided.bid); }
  void outcome(const cluster::Outcome& outcome, Time /*now*/) override { scribe_.outcome(outcome); }
  void configured(Time /*now*/) override {
    ledger_.configure(context_.config().settings);
    chain_is_followed_ = context_.config().chain.has_value();
  }

  void sample() { scribe_.tick(context_.live_cluster().view(), context_.now()); }

  void tick() {
    sample();
    if (writes_waiting_ > 0) return;
    if (ledger_.has_notes() || scribe_.has_leases_to_tell() || !ledger_.problem().empty() ||
        context_.now() - written_ >= kLongestUnwritten) {
      submit_write();
    }
  }

  void submit_write() {
    written_ = context_.now();
    ++writes_waiting_;
    const bool taken = worker_.submit([this] {
      try {
        write_all();
      } catch (const std::exception& error) {
        log::debug("the ledger was not brought up to date: {}", error.what());
      }
      --writes_waiting_;
    });
    if (!taken) --writes_waiting_;
  }

  // Health and the report's notes say why it failed.
  bool write() {
    try {
      ledger_.write();
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  // On the worker. The state thread hands over more only once the last has been written.
  void write_all() {
    std::shared_ptr<const journal::StoryStore> stories;
    for (bool more = true; write() && more;) {
      worker_.on_state_thread([&] {
        more = scribe_.tell_more();
        if (!more) stories = context_.chain().stories;
      });
    }
    try {
      if (stories) ledger_.add_orders([&](const OrderId& id) { return stories->find(id); });
    } catch (const InputError& error) {
      log::debug("some leases' GPU models are not known: {}", error.what());
    }
  }

  // On another feature's worker, which must not wait for the state thread here: it is stopped
  // before this feature is.
  void give_prices(const std::function<void(const LeasePrice&)>& visit) {
    if (ledger_.has_notes()) write();
    ledger_.prices(chain_is_followed_, visit);
  }

  void answer(const net::Request& request, const net::Responder& respond) {
    const EarningsRequest asked = read_earnings_request(request.query, context_);
    sample();
    // A job of its own, since a wait for the disk must not make the answer count as a slow one.
    submit_write();
    worker_.answer(
        respond, [this, asked] { return answer_earnings(asked, ledger_); }, "?" + request.query);
  }

  Finding check() const {
    const std::string problem = ledger_.problem();
    if (problem.empty()) return Finding::off();
    return Finding::warn(problem + ". Bidding goes on, but earnings are not recorded");
  }

  void stop_if_asked() const {
    if (stopping_) throw std::runtime_error("the daemon is stopping");
  }

  Context& context_;
  std::atomic<bool> stopping_ = false;
  journal::Ledger ledger_;
  journal::LedgerScribe scribe_;
  std::atomic<bool> chain_is_followed_;
  std::atomic<int> writes_waiting_ = 0;
  Time written_;
  net::Timer timer_;
  LastWrite last_write_{scribe_, ledger_};
  ReportWorker worker_{"ledger", context_};
};

}  // namespace

std::unique_ptr<Feature> start_ledger(Context& context) {
  return std::make_unique<LedgerKeeper>(context);
}

}  // namespace bidgate::daemon
