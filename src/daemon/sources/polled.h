#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "poller.h"

namespace bidgate::daemon {

// A value from outside the cluster. A request and a parser go in, and the value, a health check and
// metrics come out. See ip_operator.cpp for a whole source.
template <typename Value>
class Polled final : public Poller {
 public:
  struct Answer {
    std::string_view body;
    const std::string& pointer;  // Of the URL that answered.
    const Value* last;           // The last good one, if any.
  };

  struct Source {
    std::string name;  // Of its health check and its thread, and its label in the metrics.
    Ask request = nullptr;
    // Runs on another thread. Throws InputError for a bad answer.
    Value (*parse)(const Answer&) = nullptr;
    // Only asked while the source is configured.
    std::function<Finding(const Polled&)> health;
    // Called whenever the value may have changed, or gone stale.
    std::function<void(const Polled&)> on_change;
    // Called after that at the end of each fetch, good or bad.
    std::function<void(Time requested)> on_fetched;
  };

  Polled(Context& context, Source source)
      : Poller(context, source.name, source.request),
        live_cluster_(context.live_cluster()),
        source_(std::move(source)) {
    context.health().add(source_.name,
                         [this] { return configured() ? source_.health(*this) : Finding::off(); });
    follow_config();
  }

  // The last good one, however old. Null if there is none.
  const Value* value() const { return value_.get(); }

  // Shows the rules the value, or a part of it, with its staleness.
  template <typename Part>
  void show(policy::Source<Part> policy::Sources::* where, const Part* part) const {
    policy::Sources sources = live_cluster_.sources();
    sources.*where = {configured(), stale(), part ? std::optional(*part) : std::nullopt};
    live_cluster_.set_sources(std::move(sources));
  }

 private:
  Reader reader(const std::string& pointer) override {
    return [this, pointer, parse = source_.parse,
            last = value_](std::string_view body) -> net::Task {
      return [this, parsed = std::make_shared<const Value>(parse({body, pointer, last.get()}))] {
        value_ = parsed;
      };
    };
  }

  void forget() override { value_.reset(); }

  void publish() override {
    live_cluster_.set_awaited(source_.name, awaited());
    if (source_.on_change) source_.on_change(*this);
  }

  void fetched(Time requested) override {
    if (source_.on_fetched) source_.on_fetched(requested);
  }

  LiveCluster& live_cluster_;
  const Source source_;
  std::shared_ptr<const Value> value_;
};

}  // namespace bidgate::daemon
