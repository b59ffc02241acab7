#include "bidgate/daemon/daemon.h"

#include <sys/resource.h>

#include <csignal>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "failover/failover.h"
#include "routes/access.h"
#include "sources/first_config.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kTickPeriod = std::chrono::seconds(1);
// Long enough for a bid that is waiting for the provider's status.
constexpr Duration kMaxDrainTime = std::chrono::seconds(2);
constexpr Duration kMaxHandoverTime = std::chrono::seconds(5);

void prepare_process() {
  // A closed log or a file that may grow no more is an error to report, and no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

net::ServerOptions listener_options(Context& context, const Failover& failover) {
  const config::ListenAddress& listen = context.config().server.listen;
  return {.host = listen.host,
          .port = listen.port,
          .screen =
              [&context, &failover](const net::Request& request) {
                auto refusal = refuse_access(request, context.config().server.token);
                if (!refusal) refusal = failover.answer_while_waiting(request);
                if (refusal) return refusal;
                return context.routes().refuse(request);
              },
          // Only the API reads a query, so anyone who adds one elsewhere gets no answer of its own.
          .question_of =
              [](const net::Request& request) {
                return is_api(request) ? request.path + '?' + request.query : request.path;
              },
          .headers = {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}}};
}

// The features that have started. They stop in reverse order.
struct Running {
  ~Running() {
    while (!features.empty()) features.pop_back();
  }

  std::vector<std::unique_ptr<Feature>> features;
};

// Whatever `done` depends on must stop the loop when it changes.
void run_until(net::Loop& loop, const std::function<bool()>& done,
               std::optional<Duration> at_most = {}) {
  net::Timer deadline(loop);
  if (at_most) deadline.after(*at_most, [&loop] { loop.stop(); });
  while (!done() && (!at_most || deadline.pending())) loop.run();
}

// Says whether a signal ended it. If not, the turn to bid has passed to another copy.
bool run(Context& context) {
  net::Loop& loop = context.loop();
  int signals = 0;
  for (const int signal : {SIGTERM, SIGINT}) {
    loop.on_signal(signal, [&] {
      ++signals;
      loop.stop();
    });
  }
  Failover failover(context);
  net::Server server(loop, listener_options(context, failover),
                     [&context](net::Request& request, const net::Responder& respond) {
                       context.routes().handle(request, respond);
                     });
  add_listener_metrics(context.metrics(), "main", server);
  context.metrics().counter("bidgate_log_lines_dropped_total",
                            "Log lines lost because stderr was full or closed.",
                            [] { return static_cast<double>(log::dropped_lines()); });

  Running running;
  running.features.push_back(start_reload(context));
  run_until(loop, [&] { return signals > 0 || !failover.waiting(); });
  if (failover.waiting()) return true;

#define BIDGATE_START(start) running.features.push_back(start(context));
  BIDGATE_FEATURES(BIDGATE_START)
#undef BIDGATE_START
  net::Timer tick(loop);
  tick.every(kTickPeriod, [&context] { context.live_cluster().apply(cluster::Tick{}); });
  const config::ListenAddress bound{context.config().server.listen.host, server.port()};
  log::info("listening on http://{}", bound.str());
  run_until(loop, [&] { return signals > 0 || failover.must_leave(); });

  log::info("stopping");
  bool drained = false;
  server.drain([&] {
    drained = true;
    loop.stop();
  });
  run_until(loop, [&] { return drained || signals > 1; }, kMaxDrainTime);
  failover.leave();
  run_until(loop, [&] { return failover.has_left(); }, kMaxHandoverTime);
  return signals > 0;
}

struct FlushLog {
  ~FlushLog() { log::flush(); }
};

}  // namespace

void serve(const std::string& config_path, const Copy& copy) {
  prepare_process();
  const FlushLog flush_at_exit;
  auto config = std::make_shared<const config::Config>(load_first_config(config_path));
  // A copy that has had its turn starts afresh, so that nothing stale is left for the next.
  for (;;) {
    Context context(config, copy);
    log::set_level(context.config().log_level);
    context.config_changed.listen([&context] { log::set_level(context.config().log_level); });
    if (run(context)) return;
    config = context.shared_config();
  }
}

}  // namespace bidgate::daemon
