// Each decision goes to the log, and the latest are kept for GET /v1/decisions.

#include <array>
#include <cmath>
#include <deque>

#include "bidgate/api/decision.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/net/threads.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/field.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"
#include "decision_trace.h"
#include "query.h"

namespace bidgate::daemon {
namespace {

using api::DecisionRecord;

constexpr std::int64_t kMaxKept = 10'000;
constexpr std::size_t kMaxQueuedReports = 64;

std::string log_line(const DecisionRecord& record) {
  const api::Decision& decision = record.decision;
  const api::OrderTotals& request = record.request;
  std::string line;
  line.reserve(256);
  line += decision.bid ? "bid " : "decline";
  if (decision.bid) line.append(decision.price->str()).append(" ").append(request.denom);
  line += fmt::format(" owner={} replicas={} cpu={} memory={} gpus={}",
                      record.owner.empty() ? std::string_view("-") : record.owner, request.replicas,
                      format_cpus(request.size.cpu_millis), format_bytes(request.size.memory_bytes),
                      request.gpus);
  if (!request.card.empty()) line.append(" (").append(request.card).append(")");
  const std::int64_t rows = std::ssize(record.placement) + record.placement_omitted;
  if (rows > 0) line.append(" node=").append(record.placement.front().node);
  if (rows > 1) line += fmt::format("+{}", rows - 1);
  line.append(" took=")
      .append(std::to_string(std::llround(record.took_ms.value_or(0) * 1000)))
      .append("us");
  if (record.would_decline) line += " would decline:";
  if (!decision.reasons.empty()) line.append(" ").append(describe(decision.reasons));
  return line;
}

struct Filter {
  std::optional<bool> bid;
  std::optional<bool> would_decline;
  std::optional<bool> gpu;
  std::optional<std::string> owner;
  std::optional<policy::ReasonCode> code;
  Time since;
  std::int64_t limit = 100;

  bool matches(const DecisionRecord& record) const {
    const auto has_code = [&](const api::Reason& reason) { return reason.code == name_of(*code); };
    return (!bid || *bid == record.decision.bid) &&
           (!would_decline || *would_decline == record.would_decline) &&
           (!gpu || *gpu == (record.request.gpus > 0)) && (!owner || *owner == record.owner) &&
           (!code || std::ranges::any_of(record.decision.reasons, has_code)) &&
           record.time >= since;
  }
};

policy::ReasonCode parse_code(std::string_view name) {
  if (const auto code = policy::reason_code_named(name)) return *code;
  std::array<std::string_view, policy::kReasonCodes> names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = policy::name_of(static_cast<policy::ReasonCode>(i));
  }
  throw InputError("no reason is called " + text::in_quotes(name) + ": " + text::hint(name, names));
}

Filter parse_filter(std::string_view query, Time now) {
  const text::Value parameters = parameters_in(
      query, {"bid", "would_decline", "gpu", "owner", "code", "reason", "since", "limit"});
  const text::Field root(parameters);

  Filter filter;
  if (const auto field = root["bid"]) filter.bid = field.boolean();
  if (const auto field = root["would_decline"]) filter.would_decline = field.boolean();
  if (const auto field = root["gpu"]) filter.gpu = field.boolean();
  if (const auto field = root["owner"]) filter.owner = field.string();
  if (root["code"] && root["reason"]) root["reason"].fail("is another name for code: give one");
  if (const auto field = root["code"] ? root["code"] : root["reason"]) {
    filter.code = field.parse(parse_code);
  }
  if (const auto field = root["since"]) filter.since = now - field.parse(text::parse_duration);
  if (const auto field = root["limit"]) filter.limit = field.integer(1);
  return filter;
}

class Decisions final : public Feature, private Observer {
 public:
  explicit Decisions(Context& context) : context_(context) {
    context.live_cluster().observe(*this);
    context.routes().get("/v1/decisions",
                         [this](const net::Request& request, const net::Responder& respond) {
                           list(parse_filter(request.query, context_.now()), respond);
                         });
  }

 private:
  using Shared = std::shared_ptr<const DecisionRecord>;

  void decided(const Decided& decided) override {
    const Shared& record = newest_first_.emplace_front(std::make_shared<const DecisionRecord>(
        api::record_of(decided.order, decided.bid, decided.view,
                       context_.config().settings->overcommit, decided.now, decided.took)));
    if (log::shows(log::Level::Debug)) log_trace(decided, *context_.config().settings);
    log::write(log::Level::Info, log_line(*record));
    if (std::ssize(newest_first_) > kMaxKept) newest_first_.pop_back();
  }

  void list(const Filter& filter, const net::Responder& respond) {
    std::vector<Shared> found;
    for (const Shared& record : newest_first_) {
      if (std::ssize(found) == filter.limit) break;
      if (filter.matches(*record)) found.push_back(record);
    }
    auto work = [found = std::move(found)] {
      api::Decisions all;
      all.decisions.reserve(found.size());
      for (const Shared& record : found) all.decisions.push_back(*record);
      return net::json_response(api::to_json(all) + '\n');
    };
    const bool taken = worker_.submit(
        [respond, work = std::move(work)] { respond(net::answer_or_problem(work)); });
    if (!taken) respond(net::retry_later(503, "too many reports are waiting"));
  }

  Context& context_;
  std::deque<Shared> newest_first_;
  net::Worker worker_{"reports", kMaxQueuedReports};
};

}  // namespace

std::unique_ptr<Feature> start_decisions(Context& context) {
  return std::make_unique<Decisions>(context);
}

}  // namespace bidgate::daemon
