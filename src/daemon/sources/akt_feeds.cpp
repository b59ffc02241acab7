// The price of AKT in USD, from the first of the config's feeds that answers.

#include "bidgate/config/fetched.h"
#include "polled.h"

namespace bidgate::daemon {

std::unique_ptr<Feature> start_akt_feeds(Context& context) {
  using Akt = Polled<Decimal>;
  Akt::Source source{
      .name = "akt",
      .request =
          [](const config::Config& config) {
            return web_request(config.akt.feeds, config.akt.freshness, std::chrono::seconds(3),
                               config::kMaxFeedBytes);
          },
      .parse =
          [](const Akt::Answer& answer) { return config::parse_feed(answer.body, answer.pointer); },
      .health =
          [](const Akt& akt) {
            return akt.freshness(Finding::Level::Warn, "orders in uakt are declined");
          },
      .on_change = [](const Akt& akt) { akt.show(&policy::Sources::akt_usd, akt.value()); }};
  return std::make_unique<Akt>(context, std::move(source));
}

}  // namespace bidgate::daemon
