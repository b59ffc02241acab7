#include "bidgate/kube/watcher.h"

#include <deque>
#include <optional>
#include <random>
#include <utility>

#include "bidgate/kube/api_client.h"
#include "bidgate/net/threads.h"

namespace bidgate::kube {
namespace {

constexpr std::size_t kMaxEventsInFlight = 64;

struct Stream {
  Stream(net::Loop& loop, cluster::Kind of, Duration max_staleness)
      : kind(of), reflector(of, max_staleness, std::random_device()()), timer(loop) {}

  cluster::Kind kind;
  Reflector reflector;
  ReflectorStatus delivered;
  net::Timer timer;
  net::Call call;
};

}  // namespace

struct Watcher::State {
  State(CredentialSource source, Host its_host)
      : host(std::move(its_host)), api(thread.loop(), std::move(source)), server(api.origin()) {}

  void begin(Stream& stream) {
    const Reflector::Request request = stream.reflector.begin(host.now());
    stream.call = api.stream(request.target, request.timeout,
                             {[this, &stream](const net::Response& head) {
                                act(stream, stream.reflector.on_head(head, host.now()));
                              },
                              [this, &stream](std::string_view bytes) {
                                act(stream, stream.reflector.on_data(bytes, host.now()));
                              },
                              [this, &stream](const std::optional<net::Failure>& failure) {
                                act(stream, stream.reflector.on_end(failure, host.now()));
                              }});
    if (held_since) stream.call.pause();
  }

  void act(Stream& stream, Reflector::Action action) {
    if (action.next_in) {
      stream.call.cancel();
      stream.timer.after(*action.next_in, [this, &stream] { begin(stream); });
    }
    const ReflectorStatus& status = stream.reflector.status();
    if (action.events.empty() && action.warnings.empty() && status == stream.delivered) return;
    stream.delivered = status;

    const std::size_t weight = action.events.size() + 1;
    in_flight += weight;
    host.deliver({stream.kind, std::move(action.events), std::move(action.warnings), status,
                  api.reload_error()},
                 [this, weight, mailbox = thread.loop().mailbox()] {
                   mailbox.post([this, weight] { landed(weight); });
                 });
    if (in_flight > kMaxEventsInFlight && !held_since) {
      held_since = host.now();
      for (Stream& each : streams) each.call.pause();
    }
  }

  void landed(std::size_t weight) {
    in_flight -= weight;
    if (!held_since || in_flight > kMaxEventsInFlight / 2) return;
    const Time now = host.now();
    for (Stream& stream : streams) {
      stream.reflector.on_resumed(now - *held_since, now);
      stream.call.resume();
    }
    held_since.reset();
  }

  net::LoopThread thread{"kube"};
  Host host;
  ApiClient api;
  const std::string server;
  std::deque<Stream> streams;
  std::size_t in_flight = 0;
  std::optional<Time> held_since;
};

Watcher::Watcher(CredentialSource source, Duration max_staleness, Host host)
    : state_(std::make_unique<State>(std::move(source), std::move(host))) {
  net::Loop& loop = state_->thread.loop();
  for (const auto kind : {cluster::Kind::Nodes, cluster::Kind::Namespaces, cluster::Kind::Pods}) {
    Stream& stream = state_->streams.emplace_back(loop, kind, max_staleness);
    loop.post([state = state_.get(), &stream] { state->begin(stream); });
  }
  state_->thread.start();
}

Watcher::~Watcher() {
  state_->thread.stop();
}

void Watcher::set_max_staleness(Duration max_staleness) {
  state_->thread.loop().post([state = state_.get(), max_staleness] {
    for (Stream& stream : state->streams) stream.reflector.set_max_staleness(max_staleness);
  });
}

const std::string& Watcher::server() const {
  return state_->server;
}

}  // namespace bidgate::kube
