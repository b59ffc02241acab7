#include "bidgate/chain/refusals.h"

#include "bidgate/policy/provider_count.h"
#include "support/builders.h"
#include "support/catch.h"

namespace bidgate::testing {
namespace {

// A provider whose record suits every order.
struct Refuser {
  // "CODE: SUBJECT", with commas between them.
  std::string causes_of(std::vector<Service> services) const {
    std::string words;
    for (const Cause& cause : chain::refusals_of({order_of(std::move(services))},
                                                 akash::ProviderListing{}, view, settings, false)) {
      words += (words.empty() ? "" : ", ") + cause.code + ": " + cause.subject;
    }
    return words;
  }

  policy::ClusterView view = view_of({cpu_node("c", 64), gpu_node("g", 32, 4)});
  policy::Settings settings;
};

Service with_memory(Service service, std::int64_t gib) {
  service.memory_bytes = gib * kGibibyte;
  return service;
}

Service with_disk(const std::string& storage_class, std::int64_t gib) {
  Service service = cpu_service(1);
  service.volumes = {{storage_class, gib * kGibibyte}};
  return service;
}

Service with_an_ip(Service service) {
  service.ips = 1;
  return service;
}

TEST_CASE("lack of room is named by what the nearest node lacks") {
  const auto [services, lacked] = GENERATE(table<std::vector<Service>, std::string>({
      {{cpu_service(65)}, "CPU"},
      {{with_memory(cpu_service(40), 2000)}, "memory"},
      {{with_disk("ephemeral", 20'000)}, "ephemeral storage"},
      {{with_disk("beta3", 1)}, "beta3 storage"},
      {{gpu_service(8, 1)}, "room for 8 x a100"},
      {{gpu_service(8, 1, 1, card(""))}, "room for 8 x any nvidia"},
      {{with_memory(gpu_service(1, 1), 2000)}, "memory on a100 nodes"},
      {{gpu_service(1, 1), cpu_service(65)}, "CPU"},
      {{gpu_service(1, 1), gpu_service(2, 1, 1, card("h100"))}, "room for 2 x h100"},
      {{gpu_service(8, 1), gpu_service(2, 1, 1, card("h100"))},
       "room for 8 x a100, no_room: room for 2 x h100"},
      // Some replicas fit.
      {{with_memory(cpu_service(1, 3), 600)}, "memory"},
      {{gpu_service(1, 12, 3)}, "CPU on a100 nodes"},
      {{gpu_service(1, 1, 5)}, "room for 1 x a100"},
      // Each service fits by itself.
      {{cpu_service(50), cpu_service(51)}, "CPU"},
      {{cpu_service(40), cpu_service(41)}, "room for an order's services together"},
  }));
  CHECK(Refuser{}.causes_of(services) == "no_room: " + lacked);
}

TEST_CASE("room that is held, or gone only in the provider's count, is named as that") {
  Refuser provider;
  provider.view.provider_count = policy::unbooked_count(provider.view, {1});
  CHECK(provider.causes_of({cpu_service(40)}) == "no_room: room in the provider's count");
  provider.view.nodes[0].hold({1, amounts(30)}, false);
  CHECK(provider.causes_of({cpu_service(40)}) == "no_room: room beside open bids");
}

TEST_CASE("our own rules and a pause are no cause, since the provider knows nothing of them") {
  Refuser provider{.settings = with_gpu_reserve(8)};
  provider.settings.mode = policy::Mode::Paused;
  CHECK(provider.causes_of({cpu_service(30, 3)}).empty());
  CHECK(provider.causes_of({cpu_service(65)}) == "no_room: CPU");
}

TEST_CASE("an order for IPs or storage is suitable only if they are known to be free") {
  Node node = cpu_node("c", 64);
  node.hardware.storage_classes = {"beta3"};
  Refuser provider{view_of({node})};
  policy::Sources& sources = provider.view.sources;
  const Service both = with_an_ip(with_disk("beta3", 2));
  CHECK(provider.causes_of({both}) ==
        "not_checked: provider.ip_operator_url, not_checked: provider.status_url");
  CHECK(provider.causes_of({with_disk("ram", 1)}).empty());
  // A plan takes only orders whose every cause is lack of room.
  CHECK(provider.causes_of({both, cpu_service(65)}) == "no_room: CPU");

  sources.ips = {.configured = true, .stale = true};
  sources.storage_bytes = {.configured = true, .value = {{{"beta3", kGibibyte}}}};
  CHECK(provider.causes_of({with_an_ip(cpu_service(1))}) == "not_checked: ");
  sources.ips = {.configured = true, .value = 0};
  CHECK(provider.causes_of({both}) == "no_room: beta3 storage, no_room: leased IPs");
  sources.ips.value = 1;
  CHECK(provider.causes_of({with_an_ip(with_disk("beta3", 1))}).empty());
}

}  // namespace
}  // namespace bidgate::testing
