#include "bidgate/kube/reflector.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "bidgate/kube/objects.h"
#include "bidgate/text/field.h"
#include "bidgate/text/strings.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;
using text::Field;

constexpr Duration kFirstBackoff = 250ms;
constexpr Duration kFreshPeriod = 100ms;
constexpr Duration kRestAfterEarlyEnd = 100ms;
constexpr int kInstantEndsBeforeList = 3;
constexpr int kPageSize = 1000;

// An ERROR event. It is thrown, since nothing after it in the stream may be read.
struct Refusal {
  int status;
  Duration retry_after;
};

// From a number of seconds, up to 5 minutes. Anything else is no wait.
Duration retry_after_in(std::string_view text) {
  std::int64_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return seconds(std::clamp<std::int64_t>(count, 0, 300));
}

std::string describe_status(int status) {
  std::string answer = fmt::format("HTTP {} {}", status, net::reason_phrase(status));
  if (status == 401) return answer + ": the API server does not accept the token or certificate";
  if (status == 403) return answer + ": the role must allow list and watch";
  return answer;
}

std::string describe_failure(const net::Failure& failure) {
  using Cause = net::Failure::Kind;
  if (failure.kind == Cause::Tls) return "TLS with the API server failed: " + failure.message;
  if (failure.kind == Cause::Timeout) return "the API server does not answer: " + failure.message;
  if (failure.kind == Cause::Unreachable)
    return "the API server is unreachable: " + failure.message;
  return "the connection to the API server broke: " + failure.message;
}

}  // namespace

Reflector::Reflector(cluster::Kind kind, Duration max_staleness, std::uint32_t jitter_seed)
    : kind_(kind), max_staleness_(max_staleness), jitter_(jitter_seed) {}

Reflector::Request Reflector::begin(Time now) {
  exchange_ = {now};
  return status_.listing ? begin_page(now) : begin_watch(now);
}

Reflector::Action Reflector::on_head(const net::Response& head, Time now) {
  if (head.status != 200) refused(head.status, retry_after_in(head.headers.get("Retry-After")));
  catch_up_.wait_from(now);
  return std::exchange(action_, {});
}

Reflector::Action Reflector::on_data(std::string_view bytes, Time now) {
  if (!status_.listing) {
    if (now > exchange_.began + patience()) {
      // The server has ended this watch by now, so there is no telling how old these bytes are.
      catch_up_.fall_behind();
      return {.next_in = Duration{}};
    }
    catch_up_.heard(now, stream_->between_documents(), longest_replay());
  }
  try {
    exchange_.had_event = false;
    stream_->feed(bytes);
    if (exchange_.had_event && catch_up_.done() && now - fresh_as_of_ >= kFreshPeriod) {
      announce_fresh(now);
    }
  } catch (const Refusal& refusal) {
    refused(refusal.status, refusal.retry_after);
    if (refusal.status != 429) list_again();
  } catch (const InputError& error) {
    // Going on would leave a hole in the view, and resuming would bring the same bytes again.
    warn(fmt::format("the API server's {} cannot be read: {}", plural_of(kind_),
                     text::printable(error.what(), 300)));
    fail("the API server sent something that cannot be read");
    list_again();
  }
  return std::exchange(action_, {});
}

Reflector::Action Reflector::on_end(const std::optional<net::Failure>& failure, Time now) {
  if (failure) {
    fail(describe_failure(*failure));
    if (!status_.listing) silent_since_outage_ = true;
  } else if (!stream_->between_documents()) {
    fail("the API server's answer was cut short");
  } else if (status_.listing) {
    end_page(now);
  } else {
    end_watch(now);
  }
  return std::exchange(action_, {});
}

void Reflector::on_resumed(Duration held_back, Time now) {
  if (held_back >= CatchUp::kPause) catch_up_.fall_behind();
  catch_up_.wait_from(now);
}

Reflector::Request Reflector::begin_page(Time now) {
  std::string target = fmt::format("/api/v1/{}?limit={}", plural_of(kind_), kPageSize);
  if (page_token_.empty()) {
    listing_.emplace(kind_);
    list_began_ = now;
  } else {
    target += "&continue=" + net::percent_encode(page_token_);
  }
  stream_.emplace(ObjectStream::Handlers{
      [this](const text::Value& item, const text::Value& /*list*/) { warn(listing_->add(item)); },
      [this](const text::Value& page) { read_page(page); }});
  return {std::move(target), std::clamp<Duration>(max_staleness_ / 2, 10s, 60s)};
}

void Reflector::read_page(const text::Value& page) {
  const Field root(page);
  if (page.find("items") == nullptr) root["items"].fail("is missing");
  root["items"].items();  // Refuses anything but a list or null.
  version_ = root["metadata"]["resourceVersion"].string();
  exchange_.next_page = root["metadata"]["continue"].string_or("");
  ++exchange_.pages;
}

void Reflector::end_page(Time now) {
  if (exchange_.pages != 1) return fail("the API server's answer is not a list");
  if (!page_token_.empty() && exchange_.next_page == page_token_) {
    return fail("the API server's list does not move on");
  }
  status_.problem.clear();
  action_.next_in = Duration{};
  page_token_ = exchange_.next_page;
  if (!page_token_.empty()) return;

  action_.events.push_back(std::move(*listing_).finish());
  listing_.reset();
  status_.listing = false;
  ++status_.lists;
  // Every page shows the cluster as it was at the first.
  announce_fresh(list_began_);
  catch_up_.fall_behind();
  if (now - list_began_ < CatchUp::kPause) catch_up_.finish();
}

Reflector::Request Reflector::begin_watch(Time now) {
  // On a quiet cluster only a clean end shows that a watch works, so one in doubt is kept short.
  exchange_.watch_timeout =
      catch_up_.done() ? full_timeout() : std::min(probe_timeout_, full_timeout());
  exchange_.first_version = version_;
  catch_up_.wait_from(now);
  stream_.emplace(
      ObjectStream::Handlers{[](const auto&...) { throw InputError("a watch brought a list"); },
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

void Reflector::announce_fresh(Time as_of) {
  fresh_as_of_ = std::max(fresh_as_of_, as_of);
  action_.events.emplace_back(cluster::Fresh{kind_, fresh_as_of_});
}

void Reflector::refused(int status, Duration retry_after) {
  if (status == 410 && !std::exchange(expired_, true)) {
    // Versions expire in the normal course of things, and the server is there to list from.
    failures_in_a_row_ = 0;
    back_off(retry_after);
  } else {
    fail(describe_status(status), retry_after);
  }
  // A version or a page token that is too old, not understood, or ahead of the server's own.
  if (status == 410 || status == 400 || status == 504) list_again();
}

void Reflector::fail(std::string problem, Duration at_least) {
  status_.problem = std::move(problem);
  ++status_.failures;
  back_off(at_least);
}

void Reflector::back_off(Duration at_least) {
  const Duration longest = std::clamp<Duration>(max_staleness_ / 6, 500ms, 30s);
  const Duration step = std::min(kFirstBackoff * (1 << std::min(failures_in_a_row_, 10)), longest);
  std::uniform_int_distribution<Duration::rep> spread(step.count() / 2, step.count());
  action_.next_in = std::max(Duration(spread(jitter_)), at_least);
  ++failures_in_a_row_;
  catch_up_.fall_behind();
  probe_timeout_ = 1s;
}

void Reflector::list_again() {
  status_.listing = true;
  listing_.reset();
  page_token_.clear();
  silent_since_outage_ = false;
  instant_ends_ = 0;
}

void Reflector::warn(std::string warning) {
  if (!warning.empty()) action_.warnings.push_back(std::move(warning));
}

}  // namespace bidgate::kube
