#include "bidgate/reports/decisions.h"

#include <random>
#include <span>

#include "recording.h"

namespace bidgate::testing {
namespace {

using reports::DecisionQuestion;
using reports::RecentDecisions;

// Seeded orders, over several of the search's blocks. Gives them newest first.
RecentDecisions record_decisions(const std::string& path, int count, unsigned seed) {
  std::mt19937 random(seed);
  Recording recording(path, "mode: observe\nreserve: {per_idle_gpu: {cpu: 8}}\n");
  recording.sync({gpu_node("rack-7", 96, 8)});
  RecentDecisions all;
  for (int number = 0; number < count; ++number) {
    const std::array services{cpu_service(1), cpu_service(40), gpu_service(1, 1),
                              gpu_service(1, 1, 1, card("h100"))};
    Order order = order_of({services.at(random() % services.size())});
    if (random() % 3 == 0) {
      order.max_price = Decimal{1};
      order.owner = "akash1n" + std::to_string(random() % 500);
    }
    const cluster::Bid bid = recording.bid(order);
    api::DecisionRecord record =
        api::record_of(order, bid, recording.cluster.view(recording.now), {}, recording.now, {});
    record.took_ms.reset();
    all.push_back(std::make_shared<const reports::RecentDecision>(
        reports::RecentDecision{std::move(record), reports::vendors_in(order)}));
    // Events take numbers too, and cost less than orders do.
    for (int tick = 0; tick < 12; ++tick) recording.recorder.steered({}, recording.now);
  }
  std::ranges::reverse(all);
  return all;
}

TEST_CASE("a search of the journal gives what a plain filter of its decisions does") {
  const Folder folder;
  const RecentDecisions all = record_decisions(folder.journal(), 1200, 1);
  const journal::OrderTable table(folder.journal());
  REQUIRE(table.newest()->seq > 3 * 4096);

  using Record = api::DecisionRecord;
  const auto has_code = [](const Record& record, const char* code) {
    return std::ranges::count(record.decision.reasons, code, &api::Reason::code) > 0;
  };
  const std::vector<std::pair<reports::DecisionFilter, std::function<bool(const Record&)>>> cases{
      {{}, [](const Record&) { return true; }},
      {{.would_decline = true}, [](const Record& one) { return one.would_decline; }},
      {{.bid = false, .gpu = true},
       [](const Record& one) { return !one.decision.bid && one.request.gpus > 0; }},
      {{.code = policy::ReasonCode::GpuReserve},
       [&](const Record& one) { return has_code(one, "gpu_reserve"); }},
      {{.words = {"a100"}}, [](const Record& one) { return one.request.card == "a100"; }},
      {{.words = {"rack-7"}}, [](const Record& one) { return !one.placement.empty(); }},
      {{.words = {"akash1n4", "h100"}}, [](const Record& one) {
         return one.owner.starts_with("akash1n4") && one.request.card == "h100";
       }}};
  reports::DecisionSearch search;
  for (const auto& [filter, keeps] : cases) {
    // The later periods use the counts that the first has left.
    for (const std::size_t newest : {all.size(), std::size_t{700}, std::size_t{200}}) {
      DecisionQuestion question{filter, all[newest - 1]->record.time, 90};
      api::Decisions wanted, found;
      std::int64_t too_low = 0;
      for (const auto& one : std::span(all).first(newest)) {
        if (!keeps(one->record)) continue;
        wanted.decisions.push_back(one->record);
        too_low += has_code(one->record, "price_too_low") ? 1 : 0;
      }
      REQUIRE(!wanted.decisions.empty());
      for (bool more = true; more;) {
        api::Decisions page = search.answer(question, {.journal = &table});
        api::Decisions from_memory = search.answer({filter, question.since, 90}, {.recent = all});
        CHECK(page.counts.orders == std::ssize(wanted.decisions));
        CHECK(from_memory.counts.orders == page.counts.orders);
        const auto& reasons = page.counts.reasons;
        const auto row = std::ranges::find(reasons, "price_too_low", &api::ReasonCount::code);
        CHECK((row == reasons.end() ? 0 : row->orders) == too_low);
        std::ranges::move(page.decisions, std::back_inserter(found.decisions));
        more = page.next.has_value();
        if (more) question.page = reports::decision_cursor_in(*page.next);
      }
      CHECK(api::to_json(found) == api::to_json(wanted));
    }
  }

  SECTION("and forgets its counts when the path leads to another journal") {
    const DecisionQuestion declines{{.bid = false}};
    search.answer(declines, {.journal = &table});
    const RecentDecisions others = record_decisions(folder.journal() + ".other", 700, 2);
    const journal::OrderTable other(folder.journal() + ".other");
    CHECK(search.answer(declines, {.journal = &other}).counts.orders ==
          std::ranges::count(others, false, [](auto& one) { return one->record.decision.bid; }));
  }
}

TEST_CASE("a page goes on from a decision that has reached the journal meanwhile") {
  const Folder folder;
  const RecentDecisions all = record_decisions(folder.journal() + ".later", 10, 3);
  record_decisions(folder.journal() + ".earlier", 4, 3);
  const journal::OrderTable earlier(folder.journal() + ".earlier"),
      later(folder.journal() + ".later");
  reports::DecisionSearch search;

  const api::Decisions first =
      search.answer({.limit = 3}, {.journal = &earlier, .recent = api::first_of(all, 6)});
  CHECK(first.counts.orders == 10);
  const api::Decisions rest =
      search.answer({.page = reports::decision_cursor_in(*first.next)}, {.journal = &later});
  REQUIRE(rest.decisions.size() == 7);
  CHECK(rest.decisions.front().id == all[3]->record.id);
}

TEST_CASE("a short word does not find the addresses that have it by chance") {
  const auto [word, finds] = GENERATE(table<std::string, bool>({{"t4", false},
                                                                {"h100", false},
                                                                {"l40s", false},
                                                                {"amd", false},
                                                                {"akash10", true},
                                                                {"00q", true},
                                                                {"x9z", true},
                                                                {"l40sa", true}}));
  const auto recent = std::make_shared<const reports::RecentDecision>(
      reports::RecentDecision{{.owner = "akash100qt4l40samdx9z"}});
  const api::Decisions found =
      reports::DecisionSearch().answer({{.words = {word}}}, {.recent = {recent}});
  CAPTURE(word);
  CHECK(found.counts.orders == (finds ? 1 : 0));
}

TEST_CASE("an order is named after all of its cards") {
  Service either = gpu_service(1, 1);
  either.cards.push_back(card("h100", "80Gi"));
  Service open = gpu_service(1, 1);
  open.cards.clear();
  const Service t4 = gpu_service(1, 1, 1, card("t4"));
  const auto name = [](std::vector<Service> services) {
    return api::name_cards(order_of(std::move(services)));
  };
  CHECK(name({cpu_service(1), open}).empty());
  CHECK(name({t4, cpu_service(1), t4}) == "t4");
  CHECK(name({t4, gpu_service(1, 1, 1, card(""))}) == "any nvidia and t4");
  CHECK(name({t4, open}) == "any GPU and t4");
  CHECK(name({t4, either}) == "a100 or h100 80Gi, and t4");
  std::vector<Service> many;
  for (char model = 'a'; model <= 'z'; ++model) many.push_back(gpu_service(1, 1, 1, card({model})));
  CHECK(name(many).ends_with("g and h and 18 more"));
}

}  // namespace
}  // namespace bidgate::testing
