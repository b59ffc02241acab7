// A decline with no suggestion says why.

#include "bidgate/advice/suggest.h"
#include "support/catch.h"
#include "support/seeded_drafts.h"

namespace bidgate::advice {
namespace {

using namespace testing;

constexpr std::string_view kNoChange =
    "no change of size, model, storage class or price gets a bid: ";

std::string cause_for(const std::vector<Service>& services, const policy::ClusterView& view,
                      const policy::Settings& settings = {}) {
  const Suggestions advice = suggest(sdl_of(services), {view, settings});
  REQUIRE(advice.found.empty());
  REQUIRE(advice.why_none.starts_with(kNoChange));
  return advice.why_none.substr(kNoChange.size());
}

Service with_volume(Service service, const std::string& storage_class) {
  service.volumes = {{"ephemeral", 10 * kGibibyte}, {storage_class, 100 * kGibibyte}};
  return service;
}

// Tries each model and class for each service, at a few small sizes.
bool some_small_form_gets_a_bid(Draft draft, const Inquiry& inquiry, std::size_t at = 0) {
  if (at == draft.order.services.size()) return check(draft, inquiry).decision.bid;
  Service& service = draft.order.services[at];
  service.count = 1;
  service.ips = 0;
  service.gpus = std::min<std::int64_t>(service.gpus, 1);
  draft.order.max_price = Decimal{1'000'000'000};
  for (const std::int64_t cpus : {1, 3}) {
    service.cpu_millis = cpus * 750;
    service.memory_bytes = cpus * kGibibyte;
    if (service.gpus > 0) service.cards = {{"nvidia"}};
    for (const char* storage_class : {"beta2", "beta3"}) {
      for (Volume& volume : service.volumes) {
        volume = {volume.persistent() ? storage_class : volume.storage_class, 5 * kMebibyte};
      }
      if (some_small_form_gets_a_bid(draft, inquiry, at + 1)) return true;
    }
  }
  return false;
}

TEST_CASE("every decline has a suggestion, or a true reason why not") {
  int explained = 0;
  for (std::uint32_t seed = 100; seed < 200; ++seed) {
    SeededDrafts random(seed);
    const policy::ClusterView view = random.cluster();
    const policy::Settings settings = random.settings();
    const Draft draft = random.draft();
    const Inquiry inquiry{view, settings};
    if (check(draft, inquiry).decision.bid) continue;
    const Suggestions advice = suggest(draft, inquiry);
    CAPTURE(seed, advice.why_none);
    CHECK(advice.found.empty() != advice.why_none.empty());
    if (!advice.found.empty()) continue;
    ++explained;
    CHECK(advice.why_none.starts_with(kNoChange));
    CHECK_FALSE(some_small_form_gets_a_bid(draft, inquiry));
    if (advice.last_resort) CHECK(check(advice.last_resort->draft, inquiry).decision.bid);
  }
  CHECK(explained > 10);
}

TEST_CASE("a GPU service that needs storage which its nodes lack") {
  Node disks = cpu_node("disks", 8);
  disks.hardware.storage_classes = {"beta2"};
  const Service trainer = with_volume(gpu_service(1, 1, 1, card("h100")), "beta3");
  const Service database = with_volume(cpu_service(1), "beta2");

  CHECK(cause_for({trainer}, testing::view_of({gpu_node("g", 8, 1)})) ==
        "`a` needs persistent storage, and this provider offers none");
  const policy::ClusterView apart = testing::view_of({gpu_node("g", 8, 1), disks});
  CHECK(cause_for({trainer, database}, apart) ==
        "`a` needs persistent storage, and no node with GPUs has any");

  const Suggestion resort = suggest(sdl_of({trainer, database}), {apart, {}}).last_resort.value();
  CHECK(resort.message ==
        "if its data may be lost at each restart, remove the volume `data` of `a`, then a100 is "
        "free: use it for `a` instead of h100, and raise `a` from 10Gi to 110Gi of ephemeral "
        "storage");
  CHECK(resort.draft.order.services[1] == database);

  SECTION("with no ephemeral volume to grow, in the hook's JSON") {
    Service bare = cpu_service(1);
    bare.volumes = {{"beta3", kGibibyte}};
    const policy::ClusterView view = testing::view_of({cpu_node("n", 8)});
    CHECK(suggest({order_of({bare})}, {view, {}}).last_resort.value().order.services[0].volumes ==
          std::vector<Volume>{{"ephemeral", kGibibyte}});
  }
  SECTION("storage that is all leased") {
    policy::ClusterView view = apart;
    view.sources.storage_bytes = {true, false, {{{"beta2", 0}}}};
    CHECK_THAT(cause_for({with_volume(cpu_service(1), "beta3")}, view),
               ContainsSubstring("5Mi of beta2 storage is more than the 0B that is free"));
  }
  SECTION("no last resort where the GPU is lacking too") {
    const policy::ClusterView view = testing::view_of({cpu_node("n", 8)});
    CHECK(cause_for({trainer}, view) ==
          "`a` needs a GPU, and this provider offers none; `a` needs persistent storage, and this "
          "provider offers none");
    CHECK_FALSE(suggest(sdl_of({trainer}), {view, {}}).last_resort);
  }
}

TEST_CASE("other impasses") {
  policy::ClusterView view = testing::view_of({gpu_node("g", 16, 2)});
  SECTION("every GPU is leased") {
    view.nodes[0].used.gpus = 2;
    CHECK(cause_for({cpu_service(1), gpu_service(1, 1)}, view) ==
          "`b` needs a GPU, and none is free");
  }
  SECTION("more services need a GPU than there are") {
    CHECK(cause_for(std::vector(3, gpu_service(1, 1)), view) ==
          "`c` needs a GPU, and with that even the smallest order is declined (only 2 of 3 "
          "replicas of 1 GPU, 0.01 CPU and 1Mi of memory fit on 1 node)");
  }
  SECTION("the GPUs keep all the room") {
    CHECK_THAT(cause_for({cpu_service(1)}, view, with_gpu_reserve(8)),
               ContainsSubstring("even the smallest such order is declined (0.01 CPU would leave"));
  }
  SECTION("another architecture") {
    view.hardware.back().architecture = "amd64";
    Service arm = cpu_service(1);
    arm.architecture = "arm64";
    CHECK(cause_for({arm}, view).starts_with("`a` needs an arm64 CPU, and "));
  }
  SECTION("no interconnect") {
    Service linked = gpu_service(1, 1);
    linked.interconnect_group = "pair";
    CHECK(cause_for({linked}, view).starts_with("`a` needs a GPU interconnect, and "));
  }
  SECTION("too few GPUs for a replica's minimum, and of another model, is none") {
    policy::Settings settings;
    settings.limits.replica_min[Resource::Gpu] = 2;
    CHECK(
        suggest(sdl_of({gpu_service(1, 1, 1, card("t4"))}), {view, settings}).found.at(0).message ==
        "a100 is free: use it for `a` instead of t4, and raise `a` from 1 to 2 GPUs");
  }
}

}  // namespace
}  // namespace bidgate::advice
