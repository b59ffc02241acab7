#include "bidgate/kube/reflector.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/kube/objects.h"
#include "bidgate/text/strings.h"
#include "refusal.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFirstBackoff = 250ms;
constexpr Duration kFreshPeriod = 100ms;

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
