#include "bidgate/daemon/figures.h"

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {
namespace {

std::function<std::vector<Sample>()> unlabelled(std::function<double()> read) {
  return [read = std::move(read)] { return std::vector<Sample>{{.value = read()}}; };
}

}  // namespace

void Figures::gauge(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Figure::Type::Gauge, unlabelled(std::move(read))});
}

void Figures::counter(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Figure::Type::Counter, unlabelled(std::move(read))});
}

void add_listener_figures(Figures& figures, const std::string& name, const net::Server& server) {
  const auto reader = [&](std::uint64_t net::ServerCounts::* count) {
    return [name, &server, count] {
      return std::vector<Sample>{
          {{{"listener", name}}, static_cast<double>(server.counts().*count)}};
    };
  };
  figures.add({"bidgate_connections", "Open connections.", Figure::Type::Gauge,
               reader(&net::ServerCounts::open)});
  figures.add({"bidgate_connections_evicted_total", "Connections closed to make room for others.",
               Figure::Type::Counter, reader(&net::ServerCounts::evicted)});
  figures.add({"bidgate_connections_timed_out_total", "Connections closed as slow or idle.",
               Figure::Type::Counter, reader(&net::ServerCounts::timed_out)});
}

}  // namespace bidgate::daemon
