// Polls the IP operator for the number of free addresses.

#include <fmt/core.h>

#include <utility>

#include "bidgate/akash/provider_status.h"
#include "bidgate/config/config.h"
#include "remote.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxUsageBytes = std::size_t{64} << 10;

class IpOperator final : public Feature {
 public:
  explicit IpOperator(Context& context)
      : context_(context),
        remote_(context, "ip_operator", {}, kMaxUsageBytes),
        timer_(context.loop()) {
    context.health().add("ip_operator", [this] { return health(); });
    context.on_config([this](const config::Config&) { configure(); });
    configure();
  }

 private:
  void configure() {
    const config::Provider& provider = context_.config().provider;
    if (remote_.point_at(provider.ip_operator_url)) free_ips_.reset();
    timer_.every(provider.poll_interval, [this] { poll(); });
    poll();
  }

  void poll() {
    publish();  // It may have aged.
    if (!remote_.configured() || remote_.busy()) return;
    remote_.fetch(
        [this](const std::string& body) -> net::Task {
          return [this, free_ips = akash::parse_free_ips(body)] {
            free_ips_ = free_ips;
            publish();
          };
        },
        [this] { publish(); });
  }

  void publish() {
    policy::Sources sources = context_.live_cluster().sources();
    sources.ips = remote_.as_source(free_ips_);
    context_.live_cluster().set_sources(std::move(sources));
  }

  Finding health() const {
    if (!remote_.configured()) return Finding::off();
    if (!remote_.error().empty()) {
      return Finding::warn("cannot read the IP operator's usage. Check provider.ip_operator_url: " +
                           remote_.error());
    }
    return Finding::ok(free_ips_ ? fmt::format("free IPs: {}", *free_ips_)
                                 : "waiting for the first answer");
  }

  Context& context_;
  Remote remote_;
  std::optional<std::int64_t> free_ips_;
  net::Timer timer_;
};

}  // namespace

std::unique_ptr<Feature> start_ip_operator(Context& context) {
  return std::make_unique<IpOperator>(context);
}

}  // namespace bidgate::daemon
