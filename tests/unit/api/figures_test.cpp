// What the API tells a tenant to type gets a bid when it is typed, as text, into an SDL.

#include <fmt/core.h>

#include <regex>

#include "bidgate/akash/sdl_lines.h"
#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"
#include "bidgate/model/sdl_amounts.h"
#include "bidgate/text/value.h"
#include "support/catch.h"
#include "support/seeded_drafts.h"

namespace bidgate::api {
namespace {

using namespace testing;

// With odd sizes, AMD's cards, and ratios that leave little or no slack.
struct AwkwardProvider {
  explicit AwkwardProvider(std::uint32_t seed)
      : random(seed), view(random.cluster()), settings(random.settings()) {
    for (Hardware& hardware : view.hardware) {
      if (seed % 2 == 0 || hardware.cards.empty() || hardware.cards[0].card.model != "t4") continue;
      hardware.cards[0].card = {"amd", "mi300x"};
    }
    for (policy::NodeView& node : view.nodes) {
      node.used.ephemeral_storage_bytes = std::int64_t{seed} * 123'456'789;
    }
    if (seed % 3 == 0) {
      const std::int64_t most = 3 * kGibibyte + seed % 4 * kMebibyte;
      settings.ratios = {{policy::Measure::Memory, policy::Measure::Cpu, 3 * kGibibyte, most}};
    }
  }

  bool bids_on(const text::Value& sdl) const {
    return advice::check(akash::read_sdl(sdl).groups.at(0).draft, {view, settings}).decision.bid;
  }

  SeededDrafts random;
  policy::ClusterView view;
  policy::Settings settings;
};

text::Value sdl_with(const std::string& resources, const std::string& amount) {
  const std::string indented = std::regex_replace(resources, std::regex("\n"), "\n      ");
  return text::parse_yaml(R"(
version: "2.0"
services: {web: {expose: [{port: 80, to: [{global: true}]}]}}
deployment: {web: {dc: {profile: web, count: 1}}}
profiles:
  placement: {dc: {pricing: {web: {denom: uact, amount: )" +
                          amount + "}}}}\n  compute:\n    web:\n      " + indented);
}

std::string typed_one_by_one(const SdlFigures& figures) {
  std::string lines = fmt::format(
      "resources:\n  cpu:\n    units: {}\n  memory:\n    size: {}\n  storage:\n    size: {}\n",
      figures.cpu, figures.memory, figures.storage);
  if (const auto& gpu = figures.gpu) {
    lines += fmt::format("  gpu: {{units: {}, attributes: {{vendor: {{{}: [model: {}]}}}}}}\n",
                         gpu->units, gpu->vendor, gpu->model);
  }
  return lines;
}

// As a person would: `resources` replaces the old one whole, and other keys are set one by one.
void paste_into(text::Value& sdl, const text::Value& lines) {
  for (const text::Member& member : lines.members) {
    const auto old = std::ranges::find(sdl.members, member.key, &text::Member::key);
    REQUIRE(old != sdl.members.end());
    if (member.key == "resources" || !member.value.is_map()) {
      old->value = member.value;
    } else {
      paste_into(old->value, member.value);
    }
  }
}

TEST_CASE("the capacity's figures get a bid as they are shown") {
  int typed = 0;
  int amd = 0;
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    const AwkwardProvider provider(seed);
    const Capacity capacity = capacity_of(advice::capacity({provider.view, provider.settings}));
    std::vector<LargestReplica> replicas;
    const auto add = [&](const Offer& offer) {
      if (offer.reasons.empty()) replicas.push_back(offer.most_cpu);
      if (offer.most_memory) replicas.push_back(*offer.most_memory);
    };
    add(capacity.cpu_only);
    for (const ModelOffer& model : capacity.gpus) add(model.offer);

    for (const LargestReplica& replica : replicas) {
      const SdlFigures& figures = replica.sdl.value();
      CAPTURE(seed, figures.resources);
      ++typed;
      amd += figures.gpu && figures.gpu->vendor == "amd" ? 1 : 0;
      for (const std::string& resources : {figures.resources, typed_one_by_one(figures)}) {
        const text::Value sdl = sdl_with(resources, figures.amount);
        CHECK(provider.bids_on(sdl));
        const Order order = akash::read_sdl(sdl).groups.at(0).draft.order;
        CHECK(size_of(reservation_totals(order)) == replica.size);
      }
      const std::string less = std::to_string(std::stoll(figures.amount) - 1);
      CHECK_FALSE(provider.bids_on(sdl_with(figures.resources, less)));
    }
  }
  CHECK(typed > 36);
  CHECK(amd > 1);
}

TEST_CASE("a suggestion's lines get a bid when they are pasted, and hold its message's figures") {
  const std::regex figure(R"( to (\S+) (CPU|of))");
  int pasted = 0;
  int last_resorts = 0;
  for (std::uint32_t seed = 0; seed < 70; ++seed) {
    AwkwardProvider provider(seed);
    Draft draft = provider.random.draft();
    if (!draft.from_sdl() || total_ips(draft.order) > 0) continue;
    const akash::SdlGroup group{"dc", draft};
    advice::Suggestions advice = advice::suggest(draft, {provider.view, provider.settings});
    if (advice.last_resort) {
      advice.found.push_back(*advice.last_resort);
      ++last_resorts;
    }
    for (const advice::Suggestion& suggestion : advice.found) {
      const std::string& message = suggestion.message;
      const std::string lines = akash::changed_lines(group, suggestion.draft);
      CAPTURE(seed, message, lines);
      text::Value sdl = text::parse_json(akash::write_sdl({group}));
      paste_into(sdl, text::parse_yaml(lines));
      CHECK(provider.bids_on(sdl));
      CHECK(akash::read_sdl(sdl).groups.at(0).draft.order == suggestion.draft.order);
      ++pasted;
      for (std::sregex_iterator it(message.begin(), message.end(), figure), end; it != end; ++it) {
        CHECK_THAT(lines, ContainsSubstring(": " + it->str(1) + "\n"));
      }
    }
  }
  CHECK(pasted > 30);
  CHECK(last_resorts > 0);
}

TEST_CASE("amounts are spelt so that Akash's converters read them back exactly") {
  CHECK(sdl_cpus(16'000) == "16");
  CHECK(sdl_cpus(25'250) == "25.25");
  CHECK(sdl_cpus(1001) == "1001m");
  CHECK(sdl_size(1007 * kGibibyte + 512 * kMebibyte) == "1031680Mi");
  CHECK(sdl_size(2048 * kGibibyte) == "2Ti");
  CHECK(sdl_size(1'500'000'000) == "1500M");
  CHECK(sdl_size(107'374'182) == "107374182");
}

TEST_CASE("lines to paste keep odd names as text, and say what else must go") {
  Service service = gpu_service(1, 1, 5, {"nvidia", "4090", "24Gi"});
  service.ips = 1;
  service.volumes = {{"ephemeral", kGibibyte}, {"beta3", kGibibyte}};
  akash::SdlGroup group{"no", sdl_of({service})};
  group.draft.entries[0] = {{"api", "web"}, "a: b", Decimal{1}, {"default", "data"}, {"front"}};
  Draft changed = group.draft;
  changed.order.services[0].count = 3;
  changed.order.services[0].ips = 0;
  changed.order.services[0].volumes.pop_back();
  changed.entries[0].volumes.pop_back();
  CHECK(akash::changed_lines(group, changed) == R"(profiles:
  compute:
    "a: b":
      resources:
        cpu:
          units: 1
        memory:
          size: 1Gi
        storage:
          - size: 1Gi
        gpu:
          units: 1
          attributes:
            vendor:
              nvidia:
                - model: "4090"
                  ram: "24Gi"
deployment:
  api:
    "no":
      profile: "a: b"
      count: 1
  web:
    "no":
      profile: "a: b"
      count: 2
# Also take `ip: front` out of `expose` in api, web.
# Also take `data` out of `params.storage` in api, web.
)");
}

}  // namespace
}  // namespace bidgate::api
