#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bidgate::daemon {

struct Sample {
  std::map<std::string, std::string> labels;  // Never a tenant's text.
  double value = 0;
  const char* suffix = "";  // Of a histogram's series: "_bucket".
};

// A metric that a feature offers to /metrics. It is read on the state thread.
struct Metric {
  enum class Type : std::uint8_t { Gauge, Counter, Histogram };

  std::string name;  // In full: "bidgate_watch_restarts_total".
  std::string help;
  Type type = Type::Gauge;
  std::function<std::vector<Sample>()> read;
};

// Values by the value of one label.
using ByLabel = std::vector<std::pair<std::string, double>>;

// Metrics may share a name, with different labels: the first one's help and type count.
class Metrics {
 public:
  void add(Metric metric) { all_.push_back(std::move(metric)); }
  // One value, with no labels.
  void gauge(std::string name, std::string help, std::function<double()> read);
  void counter(std::string name, std::string help, std::function<double()> read);
  // A value for each value of one label.
  void gauge(std::string name, std::string help, const char* label, std::function<ByLabel()> read);
  void counter(std::string name, std::string help, const char* label,
               std::function<ByLabel()> read);

  const std::vector<Metric>& all() const { return all_; }

 private:
  std::vector<Metric> all_;
};

// Reads metrics on the thread that owns them, and writes Prometheus' text format on any.
class Scrape {
 public:
  void read(const std::vector<Metric>& metrics);
  std::string text() const;

 private:
  struct Family {
    std::string name;
    std::string help;
    Metric::Type type;
    std::vector<Sample> samples;
  };

  std::vector<Family> families_;
};

}  // namespace bidgate::daemon
