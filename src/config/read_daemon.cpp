#include "read_daemon.h"

#include <fmt/core.h>

#include "bidgate/config/url.h"
#include "bidgate/text/amounts.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "read_settings.h"

namespace bidgate::config {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr Duration kShortest = 100ms;

void read_duration(Duration& target, const Field& field, Duration least, Duration most) {
  read_into(target, field, text::parse_duration);
  if (target < least || target > most) {
    field.fail(fmt::format("must be between {} and {}, not {}", text::exact_duration(least),
                           text::exact_duration(most), text::exact_duration(target)));
  }
}

std::string read_url(const Field& field) {
  return read_text(field).empty() ? "" : field.parse(parse_url);
}

std::string read_url_without_login(const Field& field) {
  std::string url = read_url(field);
  if (!split_login(url).login.empty()) field.fail("is sent no credentials: remove them");
  return url;
}

PodName parse_pod_name(std::string_view text) {
  const auto is_name = [](std::string_view name) {
    return !name.empty() && name.size() <= 253 && !name.starts_with('.') &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == name.npos;
  };
  const std::vector<std::string_view> parts = text::split(text::trim(text), '/');
  if (parts.size() != 2 || !is_name(parts[0]) || !is_name(parts[1])) {
    throw InputError(text::in_quotes(text) +
                     " is not a namespace and a pod, such as akash-services/bidgate-0");
  }
  return {std::string(parts[0]), std::string(parts[1])};
}

// When only one of the two is given, the other follows it.
Freshness read_freshness(const Field& map, Freshness freshness) {
  read_duration(freshness.refresh, map["refresh"], kShortest, days(30));
  read_duration(freshness.max_age, map["max_age"], kShortest * 2, days(365));
  if (!map["refresh"]) freshness.refresh = std::min(freshness.refresh, freshness.max_age / 2);
  if (!map["max_age"]) freshness.max_age = std::max(freshness.max_age, freshness.refresh * 3);
  if (freshness.max_age <= freshness.refresh) {
    map["max_age"].fail("must be longer than refresh, or orders are declined between fetches");
  }
  return freshness;
}

Feed read_feed(const Field& map) {
  allow_keys(map, {"url", "pointer"});
  Feed feed{map["url"].parse(parse_url), read_text(map["pointer"])};
  if (!map["pointer"] || !(feed.pointer.empty() || feed.pointer.starts_with('/'))) {
    map["pointer"].fail("must be a JSON pointer to the price, such as /akash-network/usd");
  }
  return feed;
}

}  // namespace

std::string read_path(const Field& field, const Origin& origin) {
  const std::string path = read_text(field);
  return path.empty() ? path : text::resolve_path(origin.folder, path);
}

Cluster read_cluster(const Field& cluster, const Origin& origin) {
  allow_keys(cluster, {"kubeconfig", "snapshot", "max_staleness"});
  Cluster all{read_path(cluster["kubeconfig"], origin), read_path(cluster["snapshot"], origin)};
  read_duration(all.max_staleness, cluster["max_staleness"], 1s, days(1));
  return all;
}

Provider read_provider(const Field& provider) {
  allow_keys(provider,
             {"status_url", "ip_operator_url", "poll_interval", "overcommit_pct", "refresh_pod"});
  Provider all{read_url_without_login(provider["status_url"]),
               read_url_without_login(provider["ip_operator_url"])};
  read_duration(all.poll_interval, provider["poll_interval"], 10ms, 1h);
  if (const Field pod = provider["refresh_pod"]; !read_text(pod).empty()) {
    all.refresh_pod = pod.parse(parse_pod_name);
  }
  return all;
}

Overcommit read_overcommit(const Field& percentages) {
  allow_keys(percentages, {"cpu", "memory", "storage"});
  const auto factor = [&](std::string_view key) {
    std::int64_t percent = 0;
    read_into(percent, percentages[key], [](std::string_view text) {
      return text::parse_count(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    });
    if (percent > kMaxOvercommitPercent) {
      percentages[key].fail(fmt::format("is too large: the most is {}", kMaxOvercommitPercent));
    }
    return Overcommit::factor_of_percent(percent);
  };
  return {factor("cpu"), factor("memory"), factor("storage")};
}

Holds read_holds(const Field& holds) {
  allow_keys(holds, {"ttl"});
  Holds all;
  read_duration(all.ttl, holds["ttl"], kShortest, days(1));
  return all;
}

std::optional<Journal> read_journal(const Field& journal, const Origin& origin) {
  if (!has_keys(journal)) return std::nullopt;
  allow_keys(journal, {"path", "retention", "max_size"});
  if (!journal["path"]) journal["path"].fail("is missing: name a file, such as journal.db");
  Journal all{read_path(journal["path"], origin)};
  read_duration(all.retention, journal["retention"], 1s, days(36'500));
  read_into(all.max_size_bytes, journal["max_size"], text::parse_bytes);
  if (all.max_size_bytes < 1'000'000) journal["max_size"].fail("must be at least 1M");
  return all.path.empty() ? std::nullopt : std::optional(all);
}

OwnerLists read_owner_lists(const Field& owners) {
  return {read_url(owners["allow_url"]), read_url(owners["deny_url"]),
          read_freshness(owners, OwnerLists().freshness)};
}

AktFeeds read_akt_feeds(const Field& akt) {
  constexpr std::size_t kMaxFeeds = 10;
  allow_keys(akt, {"usd", "feeds", "refresh", "max_age"});
  AktFeeds all{.freshness = read_freshness(akt, AktFeeds().freshness)};
  for (const Field& feed : akt["feeds"].items()) all.feeds.push_back(read_feed(feed));
  if (all.feeds.size() > kMaxFeeds) akt["feeds"].fail(fmt::format("has more than {}", kMaxFeeds));
  if (!all.feeds.empty() && akt["usd"]) akt["usd"].fail("is a fixed rate: remove it, or the feeds");
  return all;
}

}  // namespace bidgate::config
