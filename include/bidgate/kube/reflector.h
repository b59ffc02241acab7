#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/cluster/events.h"
#include "bidgate/kube/catch_up.h"
#include "bidgate/kube/listing.h"
#include "bidgate/kube/object_stream.h"
#include "bidgate/net/client.h"

namespace bidgate::kube {

struct ReflectorStatus {
  // What is going wrong, until something goes right. It names no object, so /health can show it.
  std::string problem;
  bool listing = true;
  std::uint64_t lists = 0;  // Finished ones.
  std::uint64_t failures = 0;

  bool operator==(const ReflectorStatus&) const = default;
};

// List and watch for one kind, with no socket and no clock: it is told what happened, and says
// what to do. Each exchange is begin(), then on_head(), on_data() and on_end() until an Action has
// `next_in`.
//
//           last page                      timeout, refusal, 429 or cut: resume
//   list ───────────────► watch ─────────────────────────────────────────► watch
//    ▲                      │ 410, an event that cannot be read, silence after an outage,
//    └──────────────────────┘ or watches that keep ending at once
class Reflector {
 public:
  struct Request {
    std::string target;
    Duration timeout;  // For the headers, and then for each read.
  };

  struct Action {
    std::vector<cluster::Event> events;  // To apply, in order.
    std::vector<std::string> warnings;   // To log. They may name objects.
    // If set, the exchange is over: drop its connection, and begin() again after this long.
    std::optional<Duration> next_in;
  };

  Reflector(cluster::Kind kind, Duration max_staleness, std::uint32_t jitter_seed);
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

  Request begin(Time now);
  Action on_head(const net::Response& head, Time now);
  Action on_data(std::string_view bytes, Time now);
  Action on_end(const std::optional<net::Failure>& failure, Time now);
  // Reading goes on, after it was held back for this long.
  void on_resumed(Duration held_back, Time now);

  void set_max_staleness(Duration max_staleness) { max_staleness_ = max_staleness; }
  const ReflectorStatus& status() const { return status_; }

 private:
  // What is known of the request under way.
  struct Exchange {
    Time began;
    std::chrono::seconds watch_timeout{};
    std::string first_version;
    int pages = 0;
    std::string next_page;
    bool had_event = false;
  };

  Request begin_page(Time now);
  void read_page(const text::Value& page);
  void end_page(Time now);

  Request begin_watch(Time now);
  void read_event(const text::Value& event);
  void end_watch(Time now);
  std::chrono::seconds full_timeout() const;
  Duration patience() const;
  Duration longest_replay() const;
  void announce_fresh(Time as_of);

  void refused(int status, Duration retry_after);
  void fail(std::string problem, Duration at_least = {});
  void back_off(Duration at_least);
  void list_again();
  void warn(std::string warning);

  cluster::Kind kind_;
  Duration max_staleness_;
  std::minstd_rand jitter_;
  ReflectorStatus status_;
  Action action_;
  Exchange exchange_;
  std::optional<ObjectStream> stream_;

  std::optional<Listing> listing_;
  std::string page_token_;
  Time list_began_;

  std::string version_;
  CatchUp catch_up_;
  std::chrono::seconds probe_timeout_{1};
  Time fresh_as_of_;
  bool silent_since_outage_ = false;
  int failures_in_a_row_ = 0;
  int instant_ends_ = 0;
  bool expired_ = false;  // There was a 410 since a watch last ran its course.
};

}  // namespace bidgate::kube
