// Each decision goes to the log. GET /v1/decisions reads the journal, and the latest are kept in
// memory for when it does not have them.

#include <array>
#include <cmath>
#include <deque>

#include "bidgate/api/decision.h"
#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "bidgate/daemon/report_worker.h"
#include "bidgate/reports/decisions.h"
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
  if (request.cards) line.append(" (").append(*request.cards).append(")");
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

policy::ReasonCode parse_code(std::string_view name) {
  if (const auto code = policy::reason_code_named(name)) return *code;
  std::array<std::string_view, policy::kReasonCodes> names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = policy::name_of(static_cast<policy::ReasonCode>(i));
  }
  throw InputError("no reason is called " + text::in_quotes(name) + ": " + text::hint(name, names));
}

reports::DecisionQuestion parse_question(std::string_view query, Time now) {
  const text::Value parameters = parameters_in(query, {"q", "bid", "would_decline", "gpu", "owner",
                                                       "code", "reason", "since", "limit", "page"});
  const text::Field root(parameters);

  reports::DecisionQuestion question{.since = start_of(period_in(parameters), now)};
  reports::DecisionFilter& filter = question.filter;
  if (const auto field = root["q"]) filter.words = field.parse(reports::search_words_in);
  if (const auto field = root["bid"]) filter.bid = field.boolean();
  if (const auto field = root["would_decline"]) filter.would_decline = field.boolean();
  if (const auto field = root["gpu"]) filter.gpu = field.boolean();
  if (const auto field = root["owner"]) filter.owner = field.string();
  if (root["code"] && root["reason"]) root["reason"].fail("is another name for code: give one");
  if (const auto field = root["code"] ? root["code"] : root["reason"]) {
    filter.code = field.parse(parse_code);
  }
  if (const auto field = root["limit"]) question.limit = field.integer(1);
  if (const auto field = root["page"]) question.page = field.parse(reports::decision_cursor_in);
  return question;
}

class Decisions final : public Feature, private Observer {
 public:
  explicit Decisions(Context& context)
      : context_(context), latest_("decisions", context), searches_("searches", context) {
    if (context.config().journal) path_ = context.config().journal->path;
    context.live_cluster().observe(*this);
    context.routes().get("/v1/decisions", std::bind_front(&Decisions::list, this));
  }

 private:
  struct Searcher {
    Searcher(std::string name, Context& context) : worker(std::move(name), context) {}

    reports::DecisionSearch search;
    ReportWorker worker;
  };

  void decided(const Decided& decided) override {
    const auto& recent = newest_first_.emplace_front(
        std::make_shared<const reports::RecentDecision>(reports::RecentDecision{
            api::record_of(decided.order, decided.bid, decided.view,
                           context_.config().settings->overcommit, decided.now, decided.took),
            reports::vendors_in(decided.order)}));
    if (log::shows(log::Level::Debug)) log_trace(decided, *context_.config().settings);
    log::write(log::Level::Info, log_line(recent->record));
    if (std::ssize(newest_first_) > kMaxKept) newest_first_.pop_back();
  }

  void list(const net::Request& request, const net::Responder& respond) {
    const reports::DecisionQuestion question = parse_question(request.query, context_.now());
    // A new filter reads the whole journal, which the dashboard's polls must not wait for.
    Searcher& searcher = question.filter == reports::DecisionFilter{} ? latest_ : searches_;
    searcher.worker.answer(respond, [this, &searcher, question, stories = context_.chain().stories,
                                     overcommit = context_.config().settings->overcommit] {
      return json_of(
          answer(searcher, question, {.stories = stories.get(), .overcommit = overcommit}));
    });
  }

  api::Decisions answer(Searcher& searcher, const reports::DecisionQuestion& question,
                        reports::DecisionSources sources) const {
    sources.stop_if_asked = [&] { searcher.worker.stop_if_asked(); };
    const auto from = [&](const journal::OrderTable* table) {
      sources.journal = table;
      const Time written =
          table != nullptr && table->newest() ? table->newest()->time : Time::min();
      sources.recent = recent_after(written, searcher.worker);
      return searcher.search.answer(question, sources);
    };
    std::string why_not = "To keep them all, set journal.path.";
    try {
      if (!path_.empty()) {
        const journal::OrderTable table(path_);
        return from(&table);
      }
    } catch (const InputError& error) {
      why_not = fmt::format("The journal is left out: {}.", error.what());
    }
    api::Decisions recent = from(nullptr);
    recent.notes.push_back(fmt::format(
        "These are only the decisions since the daemon started, and at most the last {}. {}",
        kMaxKept, why_not));
    return recent;
  }

  // By an equal time and not an earlier one, since the clock may have been set back at a restart.
  reports::RecentDecisions recent_after(Time written, const ReportWorker& worker) const {
    reports::RecentDecisions recent;
    worker.on_state_thread([&] {
      const auto is_written = [&](const auto& each) { return each->record.time == written; };
      recent.assign(newest_first_.begin(), std::ranges::find_if(newest_first_, is_written));
    });
    return recent;
  }

  Context& context_;
  std::string path_;
  std::deque<std::shared_ptr<const reports::RecentDecision>> newest_first_;
  Searcher latest_, searches_;
};

}  // namespace

std::unique_ptr<Feature> start_decisions(Context& context) {
  return std::make_unique<Decisions>(context);
}

}  // namespace bidgate::daemon
