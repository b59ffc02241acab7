#include "bidgate/daemon/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {
namespace {

std::function<std::vector<Sample>()> unlabelled(std::function<double()> read) {
  return [read = std::move(read)] { return std::vector<Sample>{{.value = read()}}; };
}

std::function<std::vector<Sample>()> labelled(const char* label, std::function<ByLabel()> read) {
  return [label, read = std::move(read)] {
    std::vector<Sample> samples;
    for (const auto& [key, value] : read()) samples.push_back({{{label, key}}, value});
    return samples;
  };
}

// {name="value",...}, or nothing.
std::string labels_of(const Sample& sample) {
  std::string text;
  for (const auto& [name, value] : sample.labels) {
    text.append(text.empty() ? "{" : ",").append(name).append("=\"");
    for (const char c : value) {
      if (c == '\n' || c == '\\' || c == '"') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
  return text.empty() ? text : text + '}';
}

}  // namespace

void Metrics::gauge(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Metric::Type::Gauge, unlabelled(std::move(read))});
}

void Metrics::counter(std::string name, std::string help, std::function<double()> read) {
  add({std::move(name), std::move(help), Metric::Type::Counter, unlabelled(std::move(read))});
}

void Metrics::gauge(std::string name, std::string help, const char* label,
                    std::function<ByLabel()> read) {
  add({std::move(name), std::move(help), Metric::Type::Gauge, labelled(label, std::move(read))});
}

void Metrics::counter(std::string name, std::string help, const char* label,
                      std::function<ByLabel()> read) {
  add({std::move(name), std::move(help), Metric::Type::Counter, labelled(label, std::move(read))});
}

void Scrape::read(const std::vector<Metric>& metrics) {
  for (const Metric& metric : metrics) {
    auto family = std::ranges::find(families_, metric.name, &Family::name);
    if (family == families_.end()) {
      family = families_.insert(family, {metric.name, metric.help, metric.type});
    }
    std::ranges::move(metric.read(), std::back_inserter(family->samples));
  }
}

std::string Scrape::text() const {
  constexpr std::array kTypes{"gauge", "counter", "histogram"};
  std::string text;
  for (const auto& [name, help, type, samples] : families_) {
    if (samples.empty()) continue;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                        kTypes.at(static_cast<std::size_t>(type)));
    for (const Sample& sample : samples) {
      text += fmt::format("{}{}{} {:.16g}\n", name, sample.suffix, labels_of(sample), sample.value);
    }
  }
  return text;
}

void add_listener_metrics(Metrics& metrics, const std::string& name, const net::Server& server) {
  const auto reader = [&](std::uint64_t net::ServerCounts::* count) {
    return [name, &server, count] { return ByLabel{{name, server.counts().*count}}; };
  };
  metrics.gauge("bidgate_connections", "Open connections.", "listener",
                reader(&net::ServerCounts::open));
  metrics.counter("bidgate_connections_evicted_total",
                  "Connections closed to make room for others.", "listener",
                  reader(&net::ServerCounts::evicted));
  metrics.counter("bidgate_connections_timed_out_total", "Connections closed as slow or idle.",
                  "listener", reader(&net::ServerCounts::timed_out));
}

}  // namespace bidgate::daemon
