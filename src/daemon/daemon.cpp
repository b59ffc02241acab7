#include "bidgate/daemon/daemon.h"

#include <sys/resource.h>

#include <csignal>

#include "bidgate/config/config.h"
#include "bidgate/daemon/context.h"
#include "bidgate/daemon/log.h"
#include "routes/access.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kTickPeriod = std::chrono::seconds(1);
// Long enough for a bid that is waiting for the provider's status.
constexpr Duration kMaxDrainTime = std::chrono::seconds(2);

void prepare_process() {
  // A closed log or a file that may grow no more is an error to report, and no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

void follow_log_level(const config::Config& config) {
  log::set_level(config.log_level == config::LogLevel::Error  ? log::Level::Error
                 : config.log_level == config::LogLevel::Warn ? log::Level::Warning
                                                              : log::Level::Info);
}

net::ServerOptions listener_options(Context& context) {
  const config::ListenAddress& listen = context.config().server.listen;
  return {.host = listen.host,
          .port = listen.port,
          .screen =
              [&context](const net::Request& request) {
                auto refusal = refuse_access(request, context.config().server.token);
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

void run(Context& context) {
  net::Loop& loop = context.loop();
  net::Server server(loop, listener_options(context),
                     [&context](net::Request& request, const net::Responder& respond) {
                       context.routes().handle(request, respond);
                     });
  add_listener_metrics(context.metrics(), "main", server);
  context.metrics().counter("bidgate_log_lines_dropped_total",
                            "Log lines lost because stderr was full or closed.",
                            [] { return static_cast<double>(log::dropped_lines()); });

  net::Timer drain_deadline(loop);
  const auto stop = [&] {
    if (drain_deadline.pending()) return loop.stop();
    log::info("stopping");
    drain_deadline.after(kMaxDrainTime, [&loop] { loop.stop(); });
    server.drain([&loop] { loop.stop(); });
  };
  loop.on_signal(SIGTERM, stop);
  loop.on_signal(SIGINT, stop);

  Running running;
#define BIDGATE_START(start) running.features.push_back(start(context));
  BIDGATE_FEATURES(BIDGATE_START)
#undef BIDGATE_START
  net::Timer tick(loop);
  tick.every(kTickPeriod, [&context] { context.live_cluster().apply(cluster::Tick{}); });

  const config::ListenAddress bound{context.config().server.listen.host, server.port()};
  log::info("listening on http://{}", bound.str());
  loop.run();
}

struct FlushLog {
  ~FlushLog() { log::flush(); }
};

}  // namespace

void serve(const std::string& config_path) {
  prepare_process();
  const FlushLog flush_at_exit;
  Context context(std::make_shared<const config::Config>(config::load_config(config_path)));
  follow_log_level(context.config());
  context.config_changed.listen([&context] { follow_log_level(context.config()); });
  run(context);
}

}  // namespace bidgate::daemon
