#include "bidgate/daemon/metrics.h"

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {
namespace {

std::function<std::vector<Sample>()> unlabelled(std::function<double()> read) {
  return [read = std::move(read)] { return std::vector<Sample>{{.value = read()}}; };
}

}  // namespace

void Metrics::gauge(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Metric::Type::Gauge, unlabelled(std::move(read))});
}

void Metrics::counter(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Metric::Type::Counter, unlabelled(std::move(read))});
}

void add_listener_metrics(Metrics& metrics, const std::string& name, const net::Server& server) {
  const auto reader = [&](std::uint64_t net::ServerCounts::* count) {
    return [name, &server, count] {
      return std::vector<Sample>{
          {{{"listener", name}}, static_cast<double>(server.counts().*count)}};
    };
  };
  metrics.add({"bidgate_connections", "Open connections.", Metric::Type::Gauge,
               reader(&net::ServerCounts::open)});
  metrics.add({"bidgate_connections_evicted_total", "Connections closed to make room for others.",
               Metric::Type::Counter, reader(&net::ServerCounts::evicted)});
  metrics.add({"bidgate_connections_timed_out_total", "Connections closed as slow or idle.",
               Metric::Type::Counter, reader(&net::ServerCounts::timed_out)});
}

}  // namespace bidgate::daemon
