// A quarter of leases, through the Cluster, the ledger and the report. The sums that they are held
// to are made here, ten minutes at a time, and share no code with them.

#include <fmt/core.h>

#include <list>
#include <random>

#include "bidgate/text/strings.h"
#include "bookkeeping.h"

namespace bidgate::testing {
namespace {

constexpr Duration kStep = 10min;
constexpr int kStepsADay = 144;
constexpr int kQuarterSteps = (31 + 28 + 31) * kStepsADay;
constexpr std::array kModels{"a100", "h100"};
constexpr std::int64_t kGpusOfAModel = 24;

enum class Followed : std::uint8_t { Never, Always, FromMarch };

struct RateCard {
  int cpu, memory, a100, h100;

  std::string rules(std::string_view mode) const {
    return fmt::format(
        "mode: {}\npricing: {{usd_per_month: {{cpu: {}, memory: {}, ephemeral_storage: 0, "
        "gpu: {{a100: {}, h100: {}}}}}}}\n",
        mode, cpu, memory, a100, h100);
  }
};

struct Tenancy {
  Order order;
  RunningLease running;
  double usd_per_month = 0;
  std::map<std::string, double> shares;
  std::int64_t price = 0;  // Millionths of a dollar for each block.
  std::int64_t escrow = 0;
  int last_step = 0;
  OwnLease on_chain;
  std::map<std::string, double> by_blocks, by_time, unwatched;  // By month.
  bool seen = false;
};

class Quarter {
 public:
  Quarter(unsigned seed, Followed followed) : random_(seed), followed_(followed) {
    mode_ = seed % 2 == 0 ? "observe" : "enforce";
    for (step_ = 0; step_ < kQuarterSteps; ++step_) {
      act();
      pass_a_step();
    }
    daemon->now = now();
    daemon->tick();
    tell_chain();
    for (Tenancy& tenancy : running_) account(tenancy);
  }

 private:
  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  Time now() const { return at("2026-01-01", step_ * kStep); }
  std::string month() const {
    const int day = step_ / kStepsADay;
    return day < 31 ? "2026-01" : day < 31 + 28 ? "2026-02" : "2026-03";
  }
  bool following() const {
    return followed_ == Followed::Always ||
           (followed_ == Followed::FromMarch && month() == "2026-03");
  }

  std::vector<Node> nodes() const {
    std::vector<Node> all{cpu_node("cpu", 4000)};
    for (const char* model : kModels)
      all.push_back(gpu_node(model, 4000, kGpusOfAModel, card(model)));
    if (cordoned_) all.back().exclusion = Exclusion::Cordoned;
    return all;
  }

  void act() {
    if (daemon) daemon->now = now();
    for (auto tenancy = running_.begin(); tenancy != running_.end();) {
      tenancy = tenancy->last_step == step_ ? close(tenancy) : std::next(tenancy);
    }
    if (pick(0, 60) == 0) open();
    if (pick(0, 2000) == 0) {
      cordoned_ = !cordoned_;
      if (daemon) daemon->apply(cluster::NodeSeen{nodes().back()});
    }
    if (!daemon && step_ >= back_at_) start_daemon();
    if (!daemon) return;
    daemon->tick();
    if (pick(0, 40) == 0) tell_chain();
    if (pick(0, 2500) == 0) {
      tell_chain();
      rates_ = {pick(1, 9), pick(1, 3), pick(500, 900), pick(1200, 2000)};
      daemon->configure(rates_.rules(mode_));
    }
    // One outage spans the end of January.
    const bool at_months_end = step_ == 31 * kStepsADay - 20;
    if (step_ < kQuarterSteps - 500 && (at_months_end || pick(0, 900) == 0)) {
      tell_chain();
      daemon.reset();
      back_at_ = step_ + pick(at_months_end ? 50 : 1, 400);
    }
  }

  void start_daemon() {
    daemon.emplace(folder_.journal(), rates_.rules(mode_), now());
    std::vector<RunningLease> there;
    for (Tenancy& tenancy : running_) {
      there.push_back(tenancy.running);
      tenancy.seen = true;
      for (const auto& [name, usd] : std::exchange(tenancy.unwatched, {}))
        tenancy.by_time[name] += usd;
    }
    daemon->list(nodes(), there);
    ++starts;
  }

  void open() {
    Tenancy tenancy{.order = order_of({cpu_service(pick(1, 8), pick(1, 3))},
                                      fmt::format("akash1owner{}", pick(1, 12)))};
    double gpu_usd = 0;
    for (const std::string model : kModels) {
      const int gpus = pick(-2, 3);
      if (gpus <= 0 || leased_[model] + gpus > kGpusOfAModel) continue;
      tenancy.order.services.push_back(gpu_service(gpus, pick(9, 16), 1, card(model)));
      gpu_usd += tenancy.shares[model] = gpus * (model == "a100" ? rates_.a100 : rates_.h100);
    }
    // While the daemon is down, the hook's fallback bids.
    if (daemon && !daemon->bid(tenancy.order)) return;
    for (auto& [model, share] : tenancy.shares) share /= gpu_usd;
    if (tenancy.shares.empty()) tenancy.shares["none"] = 1;
    tenancy.usd_per_month = gpu_usd;
    for (const Service& service : tenancy.order.services) {
      const std::int64_t cpus = service.cpu_millis / 1000;
      tenancy.usd_per_month +=
          static_cast<double>(service.count * (cpus * rates_.cpu + rates_.memory));
      if (service.gpus > 0) leased_[service.cards.front().model] += service.gpus;
    }
    ++dseq_;
    tenancy.running = running_as(fmt::format("lease{}", dseq_), tenancy.order, now(), dseq_);
    tenancy.price = static_cast<std::int64_t>(tenancy.usd_per_month * 2.3) + pick(1, 50);
    const int steps = pick(0, 3) == 0 ? pick(1, 30) : pick(30, 25 * kStepsADay);
    tenancy.last_step = step_ + steps;
    // Some run out of funds in their last hours, and are closed only at the next settlement.
    tenancy.escrow = tenancy.price * (pick(0, 4) == 0 && tenancy.last_step < kQuarterSteps
                                          ? 90 * steps - pick(0, 80)
                                          : 1'000'000'000);
    tenancy.on_chain = {{tenancy.order.owner, tenancy.running.lease.number},
                        {"uact", Decimal{tenancy.price}},
                        height_,
                        0,
                        Decimal{},
                        Decimal{1}};
    tenancy.seen = daemon.has_value();
    if (daemon) daemon->start(tenancy.running);
    orders_[tenancy.on_chain.id] = tenancy.order;
    running_.push_back(std::move(tenancy));
  }

  std::list<Tenancy>::iterator close(std::list<Tenancy>::iterator tenancy) {
    if (daemon) daemon->end(tenancy->running);
    for (const Service& service : tenancy->order.services) {
      if (service.gpus > 0) leased_[service.cards.front().model] -= service.gpus;
    }
    tenancy->on_chain.closed_height = height_;
    closed_[tenancy->on_chain.id] = tenancy->on_chain;
    // A follower that is back reads the blocks that it missed.
    if (following()) news_.leases.push_back(tenancy->on_chain);
    if (!tenancy->seen) ++never_seen;
    account(*tenancy);
    return running_.erase(tenancy);
  }

  void account(const Tenancy& tenancy) {
    const bool from_chain = followed_ != Followed::Never && (tenancy.seen || following());
    for (const auto& [name, usd] : from_chain ? tenancy.by_blocks : tenancy.by_time) {
      for (const auto& [model, share] : tenancy.shares) {
        expected[fmt::format("{},{},{}", name, model, tenancy.order.owner)] += usd * share;
      }
    }
  }

  // Blocks come faster in February.
  void pass_a_step() {
    const int blocks = month() == "2026-02" ? pick(105, 115) : pick(92, 100);
    height_ += blocks;
    // The times of blocks are known from the start, as a node that has pruned none gives them.
    news_.blocks.push_back({height_, now() + kStep - 1s});
    for (Tenancy& tenancy : running_) {
      const std::int64_t paid = std::min(tenancy.price * blocks, tenancy.escrow);
      tenancy.escrow -= paid;
      tenancy.on_chain.paid = tenancy.on_chain.paid.value_or(Decimal{}) + Decimal{paid};
      tenancy.by_blocks[month()] += static_cast<double>(paid) / 1e6;
      (daemon ? tenancy.by_time : tenancy.unwatched)[month()] += tenancy.usd_per_month / 730 / 6;
    }
    if (!daemon) {
      unobserved[month()] += 1.0 / 6;
      return;
    }
    for (const std::string model : kModels) {
      const double idle = static_cast<double>(kGpusOfAModel - leased_[model]) / 6;
      leased_hours[month() + model] += static_cast<double>(leased_[model]) / 6;
      idle_hours[month() + model] += idle;
      if (cordoned_ && model == "h100") cordoned_hours[month() + model] += idle;
    }
  }

  // As the follower's census does.
  void tell_chain() {
    daemon->write();
    if (!following()) return;
    for (const Tenancy& tenancy : running_) news_.leases.push_back(tenancy.on_chain);
    for (const OrderId& id : daemon->ledger.unsettled()) {
      if (closed_.contains(id)) news_.leases.push_back(closed_.at(id));
    }
    daemon->ledger.add(std::exchange(news_, {"akashnet-2"}));
    daemon->write();
    daemon->ledger.add_orders(
        [&](const OrderId& id) { return OrderStory{.id = id, .order = orders_.at(id)}; });
  }

  Folder folder_;
  std::mt19937 random_;
  Followed followed_;
  std::string mode_;
  RateCard rates_{2, 1, 700, 1500};
  int step_ = 0;
  int back_at_ = 0;
  bool cordoned_ = false;
  std::uint64_t dseq_ = 0;
  std::int64_t height_ = 20'000'000;
  std::list<Tenancy> running_;
  std::map<std::string, std::int64_t> leased_;
  std::map<OrderId, OwnLease> closed_;
  std::map<OrderId, Order> orders_;
  OwnLeaseNews news_{"akashnet-2", {}, {{height_, at("2026-01-01", -1s)}}};

 public:
  std::optional<Bookkeeping> daemon;
  std::map<std::string, double> expected;  // By month, model and owner, with commas between.
  std::map<std::string, double> leased_hours, idle_hours, cordoned_hours, unobserved;
  int starts = 0;
  int never_seen = 0;
};

}  // namespace

TEST_CASE("Earnings equal an independent sum over a quarter") {
  const Followed followed = GENERATE(Followed::Never, Followed::Always, Followed::FromMarch);
  const unsigned seed = GENERATE(1U, 2U);
  CAPTURE(followed, seed);
  Quarter quarter(seed, followed);
  REQUIRE(quarter.starts > 5);
  REQUIRE(quarter.never_seen > 0);
  REQUIRE(quarter.expected.size() > 60);
  reports::EarningsQuestion question = quarter.daemon->question();
  reports::set_months(question, reports::parse_month("2026-01"), reports::parse_month("2026-03"));
  const api::Earnings report = reports::report_earnings(quarter.daemon->ledger, question);

  std::map<std::string, double> rows;
  std::map<std::string, Decimal> sums;
  const std::string csv = reports::earnings_csv(quarter.daemon->ledger, question, {}).text;
  for (const std::string_view line : text::split(csv, '\n')) {
    const std::vector<std::string_view> cells = text::split(line, ',');
    if (!line.starts_with("2026") || cells[2].empty()) continue;
    rows[fmt::format("{},{},{}", cells[0], cells[1], cells[2])] = std::stod(std::string(cells[4]));
    for (const std::string_view key : {cells[0], cells[1], cells[2], std::string_view("all")}) {
      sums[std::string(key)] += Decimal::parse(cells[4]);
    }
  }
  // A row is rounded once for bids and once for rates.
  const double rounding = followed == Followed::Never ? 0.0101 : 0.0051;
  CHECK(rows.size() == quarter.expected.size());
  for (const auto& [key, usd] : quarter.expected) {
    CAPTURE(key, usd, rows[key]);
    CHECK(std::abs(rows[key] - usd) < rounding);
  }

  CHECK(report.total.usd.amount == sums["all"]);
  CHECK(report.total.estimated == (followed == Followed::Never));
  CHECK(report.total.estimated_usd.amount == (report.total.estimated ? sums["all"] : Decimal{}));
  CHECK(report.total.usd_from_rates.amount.is_zero() != report.total.estimated);
  for (const api::OwnerEarnings& row : report.owners)
    CHECK(row.earned.usd.amount == sums[row.owner]);
  for (const api::ModelEarnings& row : report.models)
    CHECK(row.earned.usd.amount == sums[row.gpu_model]);
  REQUIRE(report.months.size() == 3);
  for (const api::MonthEarnings& month : report.months) {
    CHECK(month.earned.usd.amount == sums[month.month]);
    CHECK(std::abs(month.unobserved_hours.value - quarter.unobserved[month.month]) < 0.01);
    REQUIRE(month.models.size() == 3);
    for (const api::ModelEarnings& model : month.models) {
      const std::string key = month.month + model.gpu_model;
      const api::GpuTime time = model.gpu_time.value_or(api::GpuTime{});
      CAPTURE(key);
      CHECK(std::abs(time.leased_gpu_hours.value - quarter.leased_hours[key]) < 0.01);
      CHECK(std::abs(time.idle_gpu_hours.value - quarter.idle_hours[key]) < 0.01);
      CHECK(std::abs(time.out_of_service_gpu_hours.value - quarter.cordoned_hours[key]) < 0.01);
    }
  }
}

}  // namespace bidgate::testing
