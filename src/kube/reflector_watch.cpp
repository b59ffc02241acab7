// The Reflector's watch.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/kube/objects.h"
#include "bidgate/kube/reflector.h"
#include "bidgate/text/field.h"
#include "refusal.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;
using text::Field;

constexpr int kInstantEndsBeforeList = 3;
constexpr Duration kRestAfterEarlyEnd = 100ms;

}  // namespace

Reflector::Request Reflector::begin_watch(Time now) {
  // On a quiet cluster only a clean end shows that a watch works, so one in doubt is kept short.
  exchange_.watch_timeout =
      catch_up_.done() ? full_timeout() : std::min(probe_timeout_, full_timeout());
  exchange_.first_version = version_;
  catch_up_.wait_from(now);
  stream_.emplace(
      ObjectStream::Handlers{[](const text::Value& /*item*/, const text::Value& /*list*/) {
                               throw InputError("a watch brought a list");
                             },
                             [this](const text::Value& event) { read_event(event); }});
  return {
      fmt::format("/api/v1/{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={}"
                  "&resourceVersion={}",
                  plural_of(kind_), exchange_.watch_timeout.count(), net::percent_encode(version_)),
      patience()};
}

void Reflector::read_event(const text::Value& event) {
  enum Type : std::uint8_t { Added, Modified, Deleted, Bookmark, Error };
  const Field root(event);
  const std::size_t type =
      root["type"].one_of({"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"});
  const Field object = root["object"];
  if (type == Error) {
    throw Refusal{object["code"] ? static_cast<int>(object["code"].integer(0, 999)) : 500,
                  retry_after_in(object["details"]["retryAfterSeconds"].string_or(""))};
  }
  std::string version = object["metadata"]["resourceVersion"].string_or(version_);
  if (type == Bookmark) {
    catch_up_.finish();
  } else if (type == Deleted) {
    action_.events.push_back(read_gone(kind_, object.value()));
  } else {
    Reading reading = read_seen(kind_, object.value());
    action_.events.push_back(std::move(reading.event));
    warn(std::move(reading.warning));
  }
  version_ = std::move(version);
  exchange_.had_event = true;
  silent_since_outage_ = false;
  status_.problem.clear();
}

void Reflector::end_watch(Time now) {
  const bool paused = catch_up_.heard(now, true, longest_replay());
  const Duration lasted = now - exchange_.began;
  if (!paused && lasted < CatchUp::kPause && version_ == exchange_.first_version) {
    fail("the API server ends each watch at once");
    if (++instant_ends_ >= kInstantEndsBeforeList) list_again();
    return;
  }
  // The server cuts off a watcher that has fallen behind, with an end that looks like any other.
  const bool cut_off = !paused && lasted < exchange_.watch_timeout;
  if (cut_off || lasted > patience()) catch_up_.fall_behind();
  // A server restored from a backup accepts a watch from a version that it has not reached, and
  // says nothing on it, not even a bookmark. Only a list tells that from a quiet cluster.
  if (silent_since_outage_) {
    catch_up_.fall_behind();
    if (now - fresh_as_of_ > max_staleness_ / 2) list_again();
  }

  if (catch_up_.done()) {
    announce_fresh(now);
    probe_timeout_ = 1s;
  } else {
    // The server sends a bookmark 2 s before the end of a watch that is long enough.
    probe_timeout_ = std::min(probe_timeout_ * 4, full_timeout());
  }
  status_.problem.clear();
  failures_in_a_row_ = 0;
  instant_ends_ = 0;
  expired_ = false;
  action_.next_in = cut_off ? kRestAfterEarlyEnd : Duration{};
}

// Short enough that one dead connection is noticed and replaced before the view is stale.
seconds Reflector::full_timeout() const {
  return std::clamp<seconds>(std::chrono::floor<seconds>(max_staleness_ / 3), 1s, 5min);
}

Duration Reflector::patience() const {
  return exchange_.watch_timeout + std::max<Duration>(full_timeout() / 4, 2s);
}

Duration Reflector::longest_replay() const {
  return std::min<Duration>(max_staleness_, 10s);
}

}  // namespace bidgate::kube
