#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <list>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "match.h"

namespace bidgate::reports {
namespace {

// In the journal's numbers, which its events share.
constexpr std::int64_t kBlockRows = 4096;
constexpr std::size_t kFiltersKept = 4;
constexpr std::int64_t kLargestPage = 10'000;

template <typename Count>
struct Hits {
  Count orders = 0, bids = 0, would_decline = 0;
  std::array<Count, policy::kReasonCodes> reasons{};
  Time oldest = Time::max(), newest = Time::min();

  void add(const Hit& hit, Time time) {
    ++orders;
    if (hit.bid) ++bids;
    if (hit.bid && hit.codes.any()) ++would_decline;
    for (std::size_t at = 0; at < reasons.size() && hit.codes.any(); ++at) {
      if (hit.codes[at]) ++reasons[at];
    }
    oldest = std::min(oldest, time);
    newest = std::max(newest, time);
  }
  void add(const Hits<std::uint16_t>& block) {
    orders += block.orders;
    bids += block.bids;
    would_decline += block.would_decline;
    for (std::size_t at = 0; at < reasons.size(); ++at) reasons[at] += block.reasons[at];
  }
};
using BlockHits = Hits<std::uint16_t>;

// Of whole blocks alone, by their first number.
struct KeptCounts {
  Matcher matcher;
  std::map<std::int64_t, BlockHits> blocks;
};

api::DecisionCounts counts_of(const Hits<std::int64_t>& hits) {
  api::DecisionCounts counts{hits.orders, hits.bids, hits.orders - hits.bids, hits.would_decline};
  for (const policy::ReasonKind& kind : policy::kReasonKinds) {
    const std::int64_t orders = hits.reasons.at(static_cast<std::size_t>(kind.code));
    if (orders > 0) counts.reasons.push_back({std::string(kind.name), orders});
  }
  std::ranges::stable_sort(counts.reasons, std::greater{}, &api::ReasonCount::orders);
  return counts;
}

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

std::vector<Time> hook_calls_of(std::uint64_t dseq, const journal::StoryStore& stories,
                                std::vector<std::string>& notes) try {
  std::vector<Time> times;
  for (const OrderStory& story : stories.of_deployment(dseq)) {
    if (story.call) times.push_back(story.call->time);
  }
  return times;
} catch (const InputError& error) {
  notes.push_back(fmt::format("The chain's orders were not searched: {}.", error.what()));
  return {};
}

// One answer in the making. It is given the recent decisions first, and then the journal.
class PageSearch {
 public:
  PageSearch(const DecisionQuestion& question, const DecisionSources& sources, KeptCounts& kept)
      : question_(question), sources_(sources), kept_(kept) {}

  void add_recent(std::int64_t newest_seq) {
    for (const auto& recent : sources_.recent) {
      const Time time = recent->record.time;
      const std::optional<Hit> hit = kept_.matcher.match(*recent);
      if (!hit || time < question_.since) continue;
      total_.add(*hit, time);
      if (is_ahead(newest_seq + 1, time) && takes_more()) {
        add_to_page(recent->record, {newest_seq, time});
      }
    }
  }

  void add_journal(const journal::OrderTable& table) {
    if (!table.newest()) return;
    const std::int64_t lowest = table.first_seq_from(question_.since);
    for (std::int64_t last = table.newest()->seq; last >= lowest;) {
      sources_.stop_if_asked();
      const std::int64_t first = std::max(lowest, last - last % kBlockRows);
      const BlockHits hits = count_from_since(table, first, last);
      total_.add(hits);
      if (hits.orders > 0 && !answer_.next && is_ahead(first, hits.oldest)) {
        fill_page(table, first, last);
      }
      last = first - 1;
    }
  }

  api::Decisions finish() {
    answer_.counts = counts_of(total_);
    return std::move(answer_);
  }

 private:
  bool is_ahead(std::int64_t seq, Time time) const {
    return !question_.page || seq <= question_.page->seq || time < question_.page->before;
  }

  // To be asked for one more than fits is how it knows that there is a next page.
  bool takes_more() {
    if (std::ssize(answer_.decisions) < std::min(question_.limit, kLargestPage)) return true;
    answer_.next = fmt::format("{}.{}", end_.seq, end_.before.time_since_epoch().count());
    return false;
  }

  void add_to_page(api::DecisionRecord record, DecisionCursor after) {
    const auto& deployments = kept_.matcher.deployments;
    if (const auto known = deployments.find(record.time); known != deployments.end()) {
      record.dseq = known->second;
    }
    answer_.decisions.push_back(std::move(record));
    end_ = after;
  }

  BlockHits count(const journal::OrderTable& table, std::int64_t first, std::int64_t last,
                  Time since) const {
    BlockHits hits;
    table.scan(first, last, [&](const journal::OrderRow& row) {
      const auto hit = row.time < since ? std::nullopt : kept_.matcher.match(row);
      if (hit) hits.add(*hit, row.time);
      return true;
    });
    return hits;
  }

  BlockHits count_from_since(const journal::OrderTable& table, std::int64_t first,
                             std::int64_t last) {
    const Time since = question_.since;
    if (last - first + 1 < kBlockRows) return count(table, first, last, since);
    auto known = kept_.blocks.find(first);
    if (known == kept_.blocks.end()) {
      known = kept_.blocks.emplace(first, count(table, first, last, Time::min())).first;
    }
    const BlockHits& all = known->second;
    if (all.oldest >= since) return all;
    return all.newest < since ? BlockHits{} : count(table, first, last, since);
  }

  void fill_page(const journal::OrderTable& table, std::int64_t first, std::int64_t last) {
    table.scan(first, last, [&](const journal::OrderRow& row) {
      if (row.time < question_.since || !is_ahead(row.seq, row.time) || !kept_.matcher.match(row)) {
        return true;
      }
      if (!takes_more()) return false;
      if (const auto past = table.read(row.seq)) {
        add_to_page(api::record_of(*past, sources_.overcommit), {row.seq - 1});
      }
      return true;
    });
  }

  const DecisionQuestion& question_;
  const DecisionSources& sources_;
  KeptCounts& kept_;
  Hits<std::int64_t> total_;
  api::Decisions answer_;
  DecisionCursor end_;
};

}  // namespace

DecisionCursor decision_cursor_in(std::string_view text) {
  if (const auto parts = text::split(text, '.'); parts.size() == 2) {
    const auto seq = number_in<std::int64_t>(parts[0]);
    const auto before = number_in<std::int64_t>(parts[1]);
    if (seq && before) return {*seq, Time(Duration(*before))};
  }
  throw InputError(text::in_quotes(text) + " is not the `next` of a page");
}

struct DecisionSearch::State {
  void forget_unless_same(const journal::OrderTable& table) {
    if (!last_seen || !table.has(*last_seen)) *this = {};
    last_seen = table.newest();
    for (KeptCounts& each : kept) {
      auto& blocks = each.blocks;
      if (table.oldest()) blocks.erase(blocks.begin(), blocks.lower_bound(table.oldest()->seq));
    }
  }

  // An order does not say its dseq. The chain ties the two, and so does the lease that it won.
  Matcher matcher_for(const DecisionFilter& filter, const DecisionSources& sources,
                      std::vector<std::string>& notes) {
    Matcher matcher{filter};
    // An order has one dseq, and the longest number is the likeliest to be it.
    std::optional<std::uint64_t> dseq;
    for (const std::string& word : filter.words)
      dseq = std::max(dseq, number_in<std::uint64_t>(word));
    if (!dseq) return matcher;
    const auto add = [&](Time time) { matcher.deployments[time] = std::to_string(*dseq); };
    if (sources.stories != nullptr) {
      std::ranges::for_each(hook_calls_of(*dseq, *sources.stories, notes), add);
    }
    if (sources.journal == nullptr) return matcher;
    if (deployment.dseq != *dseq) deployment = {*dseq};
    std::ranges::for_each(sources.journal->orders_leased_as(deployment, sources.stop_if_asked),
                          add);
    return matcher;
  }

  KeptCounts& kept_for(Matcher matcher) {
    if (const auto known = std::ranges::find(kept, matcher, &KeptCounts::matcher);
        known != kept.end()) {
      kept.splice(kept.begin(), kept, known);
    } else {
      kept.push_front({std::move(matcher)});
      if (kept.size() > kFiltersKept) kept.pop_back();
    }
    return kept.front();
  }

  std::optional<journal::OrderTable::Mark> last_seen;
  std::list<KeptCounts> kept;  // The last used first.
  journal::OrderTable::Deployment deployment;
};

DecisionSearch::DecisionSearch() : state_(std::make_unique<State>()) {}

DecisionSearch::~DecisionSearch() = default;

api::Decisions DecisionSearch::answer(const DecisionQuestion& question,
                                      const DecisionSources& sources) {
  const journal::OrderTable* const table = sources.journal;
  if (table != nullptr) state_->forget_unless_same(*table);
  std::vector<std::string> notes;
  PageSearch search(question, sources,
                    state_->kept_for(state_->matcher_for(question.filter, sources, notes)));
  search.add_recent(table != nullptr && table->newest() ? table->newest()->seq : 0);
  if (table != nullptr) search.add_journal(*table);

  api::Decisions answer = search.finish();
  answer.notes = std::move(notes);
  answer.source = table != nullptr ? "journal" : "memory";
  if (!sources.recent.empty()) answer.oldest = sources.recent.back()->record.time;
  if (table == nullptr) return answer;
  if (table->oldest()) answer.oldest = table->oldest()->time;
  if (const std::int64_t lost = table->orders_lost(question.since); lost > 0) {
    answer.notes.push_back(
        fmt::format("Orders that came while the journal could not be written: {}.", lost));
  }
  return answer;
}

}  // namespace bidgate::reports
