// The allow list, the deny list and the price of AKT, from the config's URLs.

#include <fmt/core.h>

#include "bidgate/config/fetched.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "refreshed_source.h"

namespace bidgate::daemon {
namespace {

using policy::Sources;
using List = policy::Source<std::shared_ptr<const policy::Addresses>>;

constexpr Duration kListTimeout = std::chrono::seconds(20);
constexpr Duration kFeedTimeout = std::chrono::seconds(3);

template <typename Value>
RefreshedSource::Mark marker(policy::Source<Value> Sources::* which) {
  return [which](Sources& sources, bool configured, bool stale) {
    policy::Source<Value>& source = sources.*which;
    source.configured = configured;
    source.stale = stale;
    if (!configured) source.value.reset();
  };
}

RefreshedSource::Store read_list(List Sources::* which, std::string_view body, const List& last) {
  policy::Addresses addresses = config::parse_address_list(body);
  // A broken server often answers with nothing. That must not shut everyone out, or let them in.
  const bool blank = text::trim(text::without_byte_order_mark(body)).empty();
  if (blank && last.value && !(*last.value)->empty()) {
    throw InputError("the answer is empty. To empty the list, leave a # comment in it");
  }
  // An unchanged list keeps its pointer, so that nothing downstream sees a change.
  const auto list = last.value && **last.value == addresses
                        ? *last.value
                        : std::make_shared<const policy::Addresses>(std::move(addresses));
  return [which, list](Sources& sources) { (sources.*which).value = list; };
}

RefreshedSource::Plan list_plan(List Sources::* which, const std::string& url,
                                config::Freshness freshness) {
  if (url.empty()) return {};
  return {{url},
          freshness,
          kListTimeout,
          config::kMaxListBytes,
          [which](std::size_t, std::string_view body, const Sources& sources) {
            return read_list(which, body, sources.*which);
          }};
}

RefreshedSource::Plan feed_plan(const config::AktFeeds& akt) {
  RefreshedSource::Plan plan{{}, akt.freshness, kFeedTimeout, config::kMaxFeedBytes};
  for (const config::Feed& feed : akt.feeds) plan.urls.push_back(feed.url);
  plan.read = [feeds = akt.feeds](std::size_t index, std::string_view body, const Sources&) {
    const Decimal usd = config::parse_feed(body, feeds[index].pointer);
    return RefreshedSource::Store([usd](Sources& sources) { sources.akt_usd.value = usd; });
  };
  return plan;
}

Finding health_of(const RefreshedSource& source, Finding::Level if_stale, std::string_view cost) {
  if (!source.configured()) return Finding::off();
  if (source.stale()) return {if_stale, fmt::format("{}: {}", cost, source.status())};
  return source.error().empty() ? Finding::ok(source.status()) : Finding::warn(source.status());
}

class ListsAndFeeds final : public Feature {
 public:
  explicit ListsAndFeeds(Context& context)
      : context_(context),
        allow_(context, "allow_list", marker(&Sources::allow_list)),
        deny_(context, "deny_list", marker(&Sources::deny_list)),
        akt_(context, "akt", marker(&Sources::akt_usd)) {
    context.health().add("allow_list", [this] { return allow_list_health(); });
    context.health().add("deny_list", [this] {
      return health_of(deny_, Finding::Level::Fail, "every order is declined");
    });
    context.health().add("akt", [this] {
      return health_of(akt_, Finding::Level::Warn, "orders in uakt are declined");
    });
    context.on_config([this](const config::Config& old) { configure(old); });
    configure({});
  }

 private:
  void configure(const config::Config& old) {
    if (const config::OwnerLists& lists = context_.config().owner_lists; lists != old.owner_lists) {
      allow_.follow(list_plan(&Sources::allow_list, lists.allow_url, lists.freshness));
      deny_.follow(list_plan(&Sources::deny_list, lists.deny_url, lists.freshness));
    }
    if (context_.config().akt != old.akt) akt_.follow(feed_plan(context_.config().akt));
  }

  Finding allow_list_health() const {
    if (!context_.config().settings->owners.allow.empty()) {
      return health_of(allow_, Finding::Level::Warn, "only owners.allow get bids");
    }
    const List& list = context_.live_cluster().sources().allow_list;
    if (!list.stale && list.value && (*list.value)->empty()) {
      return Finding::fail("every order is declined: the list has no address");
    }
    return health_of(allow_, Finding::Level::Fail, "every order is declined");
  }

  Context& context_;
  RefreshedSource allow_;
  RefreshedSource deny_;
  RefreshedSource akt_;
};

}  // namespace

std::unique_ptr<Feature> start_lists_and_feeds(Context& context) {
  return std::make_unique<ListsAndFeeds>(context);
}

}  // namespace bidgate::daemon
