#include "bidgate/advice/suggest.h"

#include <functional>
#include <random>

#include "bidgate/policy/decide.h"
#include "support/catch.h"
#include "support/seeded_drafts.h"

using namespace bidgate;
using namespace bidgate::advice;
using namespace bidgate::policy;
using namespace bidgate::testing;

namespace {

using Messages = std::vector<std::string>;

Messages advice_for(const Draft& draft, const ClusterView& view, const Settings& settings = {}) {
  Messages messages;
  for (const Suggestion& one : suggest(draft, {view, settings}).found)
    messages.push_back(one.message);
  return messages;
}

ClusterView free_gpus_3_3_2() {
  ClusterView view;
  for (const int used : {5, 5, 6}) add_node(view, gpu_node("n", 96, 8), amounts(0, 0, used));
  return view;
}

Service sized(std::int64_t cpus, std::int64_t memory_gib, std::int64_t count = 1) {
  return {cpus * kMillisPerCpu, memory_gib * kGibibyte, {}, 0, {}, count};
}

// The suggested draft with each changed figure, in turn, one step nearer the original.
std::vector<Draft> smaller_changes(const Draft& original, const Draft& suggested,
                                   const Overcommit& overcommit) {
  std::vector<Draft> drafts;
  const auto step_back = [&](const std::function<std::int64_t&(Draft&)>& figure,
                             std::int64_t step) {
    Draft from = original;
    Draft draft = suggested;
    const std::int64_t gap = figure(from) - figure(draft);
    if (gap == 0) return;
    figure(draft) += std::clamp(gap, -step, step);
    if (draft.from_sdl()) draft.order.max_price = sdl_max_price(draft);
    drafts.push_back(std::move(draft));
  };
  for (std::size_t i = 0; i < original.order.services.size(); ++i) {
    const auto field = [i](std::int64_t Service::* member) {
      return [=](Draft& draft) -> std::int64_t& { return draft.order.services[i].*member; };
    };
    step_back(field(&Service::cpu_millis), original.from_sdl() ? overcommit.cpu : 1);
    step_back(field(&Service::memory_bytes), kMebibyte);
    step_back(field(&Service::ips), 1);
    // A split keeps the number of GPUs, so neither of its figures can move alone.
    if (suggested.order.services[i].count <= original.order.services[i].count) {
      step_back(field(&Service::gpus), 1);
      step_back(field(&Service::count), 1);
    }
    for (std::size_t v = 0; v < original.order.services[i].volumes.size(); ++v) {
      step_back(
          [=](Draft& draft) -> std::int64_t& { return draft.order.services[i].volumes[v].bytes; },
          kMebibyte);
    }
    if (original.from_sdl() && suggested.entries[i].amount != original.entries[i].amount) {
      drafts.push_back(suggested);
      drafts.back().entries[i].amount = suggested.entries[i].amount - Decimal{1};
      drafts.back().order.max_price = sdl_max_price(drafts.back());
    }
  }
  if (!original.from_sdl() && suggested.order.max_price != original.order.max_price) {
    drafts.push_back(suggested);
    drafts.back().order.max_price = suggested.order.max_price - Decimal::from_attos(1);
  }
  return drafts;
}

}  // namespace

TEST_CASE("every suggestion gets a bid, and a smaller change of the same kind does not") {
  int declined = 0;
  int advised = 0;
  int combined = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    SeededDrafts random(seed);
    const ClusterView view = random.cluster();
    const Settings settings = random.settings();
    const Draft draft = random.draft();
    const Inquiry inquiry{view, settings};
    if (check(draft, inquiry).decision.bid) continue;
    const Suggestions suggestions = suggest(draft, inquiry);
    ++declined;
    advised += suggestions.found.empty() ? 0 : 1;
    for (const Suggestion& suggestion : suggestions.found) {
      CAPTURE(seed, suggestion.message);
      combined += suggestion.message.find(", and ") == std::string::npos ? 0 : 1;
      const Decision sent = decide(suggestion.order, view, settings, {Purpose::Check});
      REQUIRE(verdict(sent) == "bid");
      CHECK(sent.price == suggestion.price);
      CHECK(check(suggestion.draft, inquiry).decision.bid);
      for (const Draft& less : smaller_changes(draft, suggestion.draft, settings.overcommit)) {
        CHECK_FALSE(check(less, inquiry).decision.bid);
      }
    }
  }
  // The rest want GPUs or storage that the cluster does not have at all.
  CHECK(advised > declined * 2 / 3);
  CHECK(combined > 20);
}

TEST_CASE("suggestions speak the SDL's terms") {
  const ClusterView one_node = view_of({cpu_node("n", 22, 64)});
  CHECK(advice_for(sdl_of({sized(32, 1)}), one_node) == Messages{"lower `a` from 32 to 22 CPU"});
  CHECK(advice_for(sdl_of({sized(1, 100)}), one_node) ==
        Messages{"lower `a` from 100Gi to 64Gi of memory"});
  CHECK(advice_for(sdl_of({sized(8, 1, 4)}), one_node) ==
        Messages{"lower `a` from 8 to 5.5 CPU", "lower `a` from 4 to 2 replicas"});
  CHECK(advice_for({order_of({sized(32, 1)})}, one_node) ==
        Messages{"lower `resources[0]` from 32 to 22 CPU"});
  CHECK(advice_for(sdl_of({sized(1, 1)}), one_node).empty());

  SECTION("before any overcommit") {
    Settings settings;
    settings.overcommit.cpu = 3;
    CHECK(advice_for(sdl_of({sized(100, 1)}), one_node, settings) ==
          Messages{"lower `a` from 100 to 66 CPU"});
    CHECK_THAT(check(sdl_of({sized(100, 1)}), {one_node, settings}).notes.at(0),
               ContainsSubstring("the reasons divide CPU by 3. Suggestions"));
  }
  SECTION("services that share a profile change together") {
    Draft draft = sdl_of({sized(16, 1), sized(16, 1)});
    draft.entries[1].profile = "a";
    CHECK(advice_for(draft, one_node) == Messages{"lower the profile `a` from 16 to 11 CPU"});
  }
  SECTION("changes are combined when no single one is enough") {
    CHECK(advice_for(sdl_of({sized(32, 100)}), one_node) ==
          Messages{"lower `a` from 32 to 22 CPU, and lower `a` from 100Gi to 64Gi of memory"});
  }
  SECTION("a combination starves no service") {
    const Draft changed =
        suggest(sdl_of({sized(40, 1), sized(40, 1)}), {one_node, {}}).found.at(0).draft;
    for (const Service& service : changed.order.services) CHECK(service.cpu_millis > 10'000);
  }
  SECTION("the amount is per replica, and whole") {
    // 2.40 USD a month is 5.58 uact a block.
    CHECK(advice_for(sdl_of({sized(1, 1, 3)}, 5), one_node).at(0) == "raise the amount to 6");
  }
  SECTION("a denomination with no rate") {
    Draft draft = sdl_of({sized(1, 1)});
    draft.order.denom = "uakt";
    CHECK(advice_for(draft, one_node) == Messages{"price it in uact"});
  }
  SECTION("more, where a ratio wants it") {
    Settings settings;
    settings.ratios = {{Measure::Memory, Measure::Cpu, 2 * kGibibyte}};
    CHECK(advice_for(sdl_of({sized(4, 2)}), one_node, settings) ==
          Messages{"raise `a` from 2Gi to 8Gi of memory", "lower `a` from 4 to 1 CPU"});
  }
  SECTION("the chain's own limits") {
    const ClusterView huge = view_of({cpu_node("n", 512)});
    CHECK(verdict(check(sdl_of({sized(400, 1)}), {huge, {}}).decision) == "replica_limit");
    CHECK(advice_for(sdl_of({sized(400, 1)}), huge) == Messages{"lower `a` from 400 to 384 CPU"});
  }
  SECTION("another storage class") {
    Node node = cpu_node("n", 8);
    node.hardware.storage_classes = {"beta2"};
    Service service = sized(1, 1);
    service.volumes = {{"beta3", kGibibyte}};
    CHECK(advice_for(sdl_of({service}), view_of({node})) ==
          Messages{"beta2 storage is free: use it for `a` instead of beta3"});
    CHECK_THAT(suggest(sdl_of({service}), {one_node, {}}).why_none,
               ContainsSubstring("needs persistent storage, and this provider offers none"));
    CHECK_THAT(check(sdl_of({service}), {view_of({node}), {}}).notes.at(0),
               ContainsSubstring("not checked"));
  }
}

TEST_CASE("suggestions for GPUs") {
  const Draft eight = sdl_of({gpu_service(8, 8)});
  SECTION("free GPUs of 3, 3 and 2") {
    const ClusterView view = free_gpus_3_3_2();
    CHECK(advice_for(eight, view) ==
          Messages{"split `a`: 8 replicas of 1 GPU fit", "lower `a` from 8 to 3 GPUs"});
    CHECK_THAT(check(eight, {view, {}}).notes.at(0),
               ContainsSubstring("8 a100 GPUs are idle, but one replica can get at most 3"));
  }
  SECTION("idle GPUs that a bid holds") {
    ClusterView view = view_of({gpu_node("n", 96, 8)});
    view.nodes[0].held.gpus = 1;
    CHECK_THAT(check(eight, {view, {}}).notes.at(0),
               ContainsSubstring("at most 7, since 1 is held for a bid or out of service"));
  }
  SECTION("a split takes its part of the CPU") {
    const ClusterView view = view_of({gpu_node("m", 48, 4), gpu_node("n", 48, 4)});
    CHECK(advice_for(sdl_of({gpu_service(8, 64)}), view) ==
          Messages{"split `a`: 2 replicas of 4 GPUs fit, and lower `a` from 64 to 48 CPU"});
  }
  SECTION("another model") {
    CHECK(advice_for(sdl_of({gpu_service(1, 1, 1, card("h100"))}), free_gpus_3_3_2()) ==
          Messages{"a100 is free: use it for `a` instead of h100"});
    CHECK(advice_for(sdl_of({gpu_service(1, 1, 1, card("a100", "40Gi"))}), free_gpus_3_3_2()) ==
          Messages{"a100 80Gi is free: use it for `a` instead of a100 40Gi"});
  }
  SECTION("another vendor's model is named with its vendor") {
    const ClusterView amd = view_of({gpu_node("n", 64, 1, {"amd", "mi300x"})});
    CHECK(advice_for(sdl_of({gpu_service(1, 1)}), amd) ==
          Messages{"amd mi300x is free: use it for `a` instead of nvidia a100, as "
                   "`vendor: {amd: [{model: mi300x}]}`"});
    CHECK(advice_for({order_of({gpu_service(1, 1, 1, {"amd"})})}, free_gpus_3_3_2()) ==
          Messages{"nvidia a100 is free: use it for `resources[0]` instead of amd"});
  }
  SECTION("two services that want the last card of a model") {
    const ClusterView view = view_of({gpu_node("m", 64, 1), gpu_node("n", 64, 1, card("t4"))});
    CHECK(advice_for(sdl_of({gpu_service(2, 1), gpu_service(1, 1)}), view) ==
          Messages{"lower `a` from 2 to 1 GPU, and t4 is free: use it for `b` instead of a100"});
  }
  SECTION("a sidecar that fits only beside its GPU service, and needs another class") {
    Node node = gpu_node("n", 8, 2);
    node.hardware.storage_classes = {"beta2"};
    Service sidecar = sized(1, 1);
    sidecar.volumes = {{"beta3", kGibibyte}};
    CHECK(advice_for(sdl_of({gpu_service(4, 1), sidecar}), view_of({node}), with_gpu_reserve(8)) ==
          Messages{"lower `a` from 4 to 2 GPUs, and beta2 storage is free: use it for `b` instead "
                   "of beta3"});
  }
  SECTION("three services that each need a card of their own") {
    const ClusterView view = view_of({gpu_node("l", 64, 1), gpu_node("m", 64, 1, card("t4")),
                                      gpu_node("n", 64, 1, card("h100"))});
    CHECK(advice_for(sdl_of(std::vector(3, gpu_service(1, 1))), view).at(0) ==
          "h100 is free: use it for `b` instead of a100, and t4 is free: use it for `c` instead "
          "of a100");
  }
  SECTION("a combination takes the card that needs the fewest other changes") {
    const ClusterView view = view_of({gpu_node("m", 8, 1), gpu_node("n", 32, 8, card("t4"))});
    CHECK(advice_for(sdl_of({gpu_service(8, 64, 1, card("h100"))}), view).at(0) ==
          "t4 is free: use it for `a` instead of h100, and lower `a` from 64 to 32 CPU");
  }
  SECTION("more GPUs can make a share legal") {
    CHECK(advice_for(sdl_of({gpu_service(1, 64)}), view_of({gpu_node("n", 96, 8)}),
                     with_gpu_reserve(8)) ==
          Messages{"lower `a` from 64 to 48 CPU", "raise `a` from 1 to 2 GPUs"});
  }
}

TEST_CASE("an open model is a price range, and one model for all of a service's replicas") {
  const ClusterView view = view_of({gpu_node("m", 64, 2), gpu_node("n", 64, 2, card("t4"))});
  Settings settings;
  settings.pricing.gpu = {{"a100", Decimal{900}}, {"t4", Decimal{80}}};
  const Inquiry inquiry{view, settings};

  const Verdict one = check(sdl_of({gpu_service(1, 1, 1, {"nvidia"})}, 500), inquiry);
  CHECK(one.decision.bid);
  CHECK(one.order.services[0].cards == std::vector{card("t4")});
  CHECK(one.decision.price->usd_per_month.str() == "82.4");
  CHECK(one.dearest->usd_per_month.str() == "902.4");
  CHECK_THAT(one.notes.at(0), ContainsSubstring("above the maximum of 500"));

  const Draft four = sdl_of({gpu_service(1, 1, 4, {"nvidia"})});
  CHECK(verdict(check(four, inquiry).decision) == "no_capacity");
  CHECK(advice_for(four, view, settings) == Messages{"lower `a` from 4 to 2 replicas"});

  // Two services may differ, and must here.
  const Service pair = gpu_service(2, 1, 1, {"nvidia"});
  CHECK(check(sdl_of({pair, pair}), inquiry).decision.bid);
}

TEST_CASE("an IP that two services share is needed once") {
  ClusterView view = view_of({cpu_node("n", 8)});
  view.sources.ips = {true, false, 1};
  Service service = sized(1, 1);
  service.ips = 1;
  Draft draft = sdl_of({service, service});
  CHECK(verdict(check(draft, {view, {}}).decision) == "no_capacity");
  draft.entries[1].ips = draft.entries[0].ips;
  CHECK(verdict(check(draft, {view, {}}).decision) == "bid");
}

TEST_CASE("while observing, only what the provider itself refuses is declined") {
  const ClusterView view = view_of({gpu_node("n", 70, 8)});
  Settings settings = with_gpu_reserve(8);
  settings.mode = Mode::Observe;
  CHECK(verdict(check(sdl_of({sized(16, 1)}), {view, settings}).decision) == "bid gpu_reserve");
  CHECK(advice_for(sdl_of({sized(80, 1)}), view, settings) ==
        Messages{"lower `a` from 80 to 70 CPU"});
}

TEST_CASE("the number of trials grows slowly with the order, and stops when told") {
  const ClusterView view = view_of({cpu_node("m", 64, 256), cpu_node("n", 64, 256)});
  const Settings settings;
  int trials = 0;
  int allowed = 2000;
  const Inquiry inquiry{view, settings, {}, [&] { return ++trials <= allowed; }};

  Draft many{order_of(std::vector(100, Service{100, kMebibyte}))};
  many.order.services[70] = sized(100, 300);
  CHECK(suggest(many, inquiry).found.size() == 1);
  CHECK(trials < 400);

  trials = 0;
  CHECK(suggest(sdl_of({sized(1, 1, 1'000'000)}), inquiry).found.at(0).message ==
        "lower `a` from 1000000 to 128 replicas");
  CHECK(trials < 100);

  trials = 0;
  allowed = 5;
  const Suggestions cut = suggest(many, inquiry);
  CHECK_FALSE(cut.complete);
  CHECK(cut.found.empty());
  CHECK(cut.why_none == kNoTimeLeft);
  CHECK(trials == 6);
}

TEST_CASE("an order that only a long search can place is told to raise its amount") {
  int hard = 0;
  for (std::uint64_t seed = 0; seed < 100 && hard == 0; ++seed) {
    // Three services fill each node exactly.
    std::mt19937_64 random(seed);
    ClusterView view;
    Draft draft{order_of({})};
    for (int node = 0; node < 5; ++node) {
      std::int64_t cpus = 0;
      for (int part = 0; part < 3; ++part) {
        const auto size = static_cast<std::int64_t>(10 + random() % 40);
        draft.order.services.push_back(cpu_service(size));
        cpus += size;
      }
      add_node(view, cpu_node(std::to_string(node), cpus));
    }
    if (passes(draft.order, view, {}, {.effort = Effort::Brief})) continue;
    if (!passes(draft.order, view, {})) continue;
    ++hard;
    draft.order.max_price = Decimal{1};
    const Suggestions suggestions = suggest(draft, {view, {}});
    CHECK(suggestions.found.at(0).order.services == draft.order.services);
  }
  CHECK(hard == 1);
}
