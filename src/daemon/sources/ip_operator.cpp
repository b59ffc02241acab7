// The number of free addresses, from the IP operator.

#include <fmt/core.h>

#include "bidgate/akash/provider_status.h"
#include "polled.h"

namespace bidgate::daemon {
namespace {

using FreeIps = Polled<std::int64_t>;

constexpr std::size_t kMaxUsageBytes = std::size_t{64} << 10;

Finding check_ip_operator(const FreeIps& ips) {
  if (!ips.error().empty()) {
    return Finding::warn("cannot read the IP operator's usage. Check provider.ip_operator_url: " +
                         ips.error());
  }
  return Finding::ok(ips.value() ? fmt::format("free IPs: {}", *ips.value())
                                 : "waiting for the first answer");
}

}  // namespace

std::unique_ptr<Feature> start_ip_operator(Context& context) {
  FreeIps::Source source{
      .name = "ip_operator",
      .request =
          [](const config::Config& config) {
            return provider_request(config, config.provider.ip_operator_url, kMaxUsageBytes);
          },
      .parse = [](const FreeIps::Answer& answer) { return akash::parse_free_ips(answer.body); },
      .health = check_ip_operator,
      .on_change = [](const FreeIps& ips) { ips.show(&policy::Sources::ips, ips.value()); }};
  return std::make_unique<FreeIps>(context, std::move(source));
}

}  // namespace bidgate::daemon
