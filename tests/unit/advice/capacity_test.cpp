#include "bidgate/advice/capacity.h"

#include "support/catch.h"
#include "support/seeded_drafts.h"

using namespace bidgate;
using namespace bidgate::advice;
using namespace bidgate::policy;
using namespace bidgate::testing;

namespace {

bool gets_bid(const Resources& size, const std::vector<Card>& cards, const Inquiry& inquiry) {
  const Draft draft = sdl_of({{size.cpu_millis,
                               size.memory_bytes,
                               {{"ephemeral", size.ephemeral_storage_bytes}},
                               size.gpus,
                               cards}});
  const Order order = order_for_hook(draft, inquiry.settings.overcommit);
  return size.fits_in(kChainMax) &&
         decide(order, inquiry.view, inquiry.settings, {Purpose::Check}).bid;
}

// Returns how many replicas it tested.
int check_offer(const Offer& offer, const std::vector<Card>& cards, const Inquiry& inquiry) {
  CHECK(offer.reasons.empty() == offer.most_cpu.has_value());
  const Resources steps{inquiry.settings.overcommit.cpu, kMebibyte, kMebibyte, 1};
  int tested = 0;
  for (const auto& replica : {offer.most_cpu, offer.most_memory}) {
    if (!replica) continue;
    ++tested;
    CHECK(gets_bid(replica->amounts, cards, inquiry));
    CHECK(decide(replica->order, inquiry.view, inquiry.settings).price == replica->price);
    for (const Resource resource : kAllResources) {
      if (steps[resource] == 0 || (resource == Resource::Gpu && cards.empty())) continue;
      Resources more = replica->amounts;
      more[resource] += steps[resource];
      CAPTURE(name_of(resource));
      CHECK_FALSE(gets_bid(more, cards, inquiry));
    }
  }
  return tested;
}

}  // namespace

TEST_CASE("every capacity figure gets a bid, and one step more does not") {
  int tested = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    SeededDrafts random(seed);
    const ClusterView view = random.cluster();
    const Settings settings = random.settings();
    const Inquiry inquiry{view, settings};
    const Capacity found = capacity(inquiry);
    tested += check_offer(found.cpu_only, {}, inquiry);
    for (const ModelCapacity& model : found.gpus) {
      tested += check_offer(model.offer, {card(model.model)}, inquiry);
      // Nor does one more GPU with any ordinary CPU and memory.
      for (const std::int64_t cpus : {1, 4, 16, 48}) {
        const Resources more{cpus * 1000, cpus * kGibibyte, kGibibyte, model.max_per_replica() + 1};
        CHECK_FALSE(gets_bid(more, {card(model.model)}, inquiry));
      }
    }
  }
  CHECK(tested > 90);
}

TEST_CASE("with free GPUs of 3, 3 and 2, 8 are idle and a replica can get 3") {
  ClusterView view;
  for (const int used : {5, 5, 6}) add_node(view, gpu_node("n", 96, 8), amounts(0, 0, used));
  const Settings settings = with_gpu_reserve(8);
  Capacity found = capacity({view, settings});
  CHECK(found.gpus.at(0).idle == 8);
  CHECK(found.gpus.at(0).max_per_replica() == 3);
  CHECK(found.gpus.at(0).offer.most_cpu->amounts.cpu_millis == 96'000);
  CHECK(found.cpu_only.most_cpu->amounts.cpu_millis == 80'000);

  view.nodes[0].held = view.nodes[1].held = amounts(1, 0, 2);
  found = capacity({view, settings});
  CHECK(found.gpus.at(0).idle == 8);
  CHECK(found.gpus.at(0).available == 4);
  CHECK(found.gpus.at(0).max_per_replica() == 2);

  view.doubt = "the first sync has not finished";
  found = capacity({view, settings});
  CHECK(found.gpus.at(0).max_per_replica() == 0);
  CHECK(found.cpu_only.reasons.at(0).code == ReasonCode::InventoryStale);
}

TEST_CASE("capacity keeps a ratio that leaves no slack") {
  const ClusterView view = view_of({cpu_node("n", 64, 101)});
  Settings settings;
  settings.ratios = {{Measure::Memory, Measure::Cpu, 4 * kGibibyte, 4 * kGibibyte}};
  const Resources most = capacity({view, settings}).cpu_only.most_cpu.value().amounts;
  CHECK(most.cpu_millis == 25'250);
  CHECK(most.memory_bytes == 101 * kGibibyte);
}
