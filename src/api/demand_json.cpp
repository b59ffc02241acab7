#include "bidgate/api/demand_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bidgate/api/decision_json.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::api {
namespace {

using reports::Series;
using text::JsonWriter;

void write_series(JsonWriter& json, const Series& series) {
  json.member("asked", series.asked).member("leased", series.leased);
  json.member("declined_checks", series.declined_checks);
}

std::string label_of(const reports::Histogram& histogram, std::size_t bucket) {
  const bool beyond = bucket == histogram.up_to.size();
  const std::int64_t bound = histogram.up_to[beyond ? bucket - 1 : bucket];
  if (histogram.unit == Resource::Gpu) return fmt::format("{}{}", beyond ? ">" : "", bound);
  return (beyond ? ">" : "<=") +
         (histogram.unit == Resource::Cpu ? format_cpus(bound) : format_bytes(bound));
}

// Without the empty buckets at either end.
void write_histogram(JsonWriter& json, const reports::Histogram& histogram) {
  const auto empty = [&](std::size_t at) {
    return histogram.replicas[at].asked + histogram.replicas[at].declined_checks == 0;
  };
  std::size_t first = 0;
  std::size_t end = histogram.replicas.size();
  while (first < end && empty(first)) ++first;
  while (end > first && empty(end - 1)) --end;

  json.begin_object().member("name", histogram.name).member("title", histogram.title);
  json.begin_array("buckets");
  for (std::size_t at = first; at < end; ++at) {
    json.begin_object().member("label", label_of(histogram, at)).key("up_to");
    at < histogram.up_to.size() ? json.value(histogram.up_to[at]) : json.null();
    write_series(json, histogram.replicas[at]);
    json.end_object();
  }
  json.end_array().end_object();
}

void write_win_rates(JsonWriter& json, const std::string& model, const reports::WinRates& rates) {
  json.begin_object().member("per", model.empty() ? "cpu" : "gpu");
  if (!model.empty()) json.member("gpu_model", model);
  json.begin_array("prices");
  for (const auto& [cents, rate] : rates) {
    json.begin_object().member("up_to_usd_per_month",
                               fmt::format("{}.{:02}", cents / 100, cents % 100));
    json.member("bids", rate.bids).member("won", rate.won).end_object();
  }
  json.end_array().end_object();
}

std::string name_of_size(const journal::NodeSize& size) {
  if (size == journal::NodeSize{}) return "other sizes";
  std::string name = fmt::format("{} CPU, {}Gi", size.cpus, size.memory_gib);
  if (size.gpus > 0)
    name += fmt::format(", {} {}", size.gpus, size.gpu_model.empty() ? "GPU" : size.gpu_model);
  return name;
}

void write_use(JsonWriter& json, const journal::NodeSize& size,
               const std::vector<reports::UsePoint>& points) {
  const auto write = [&](std::string_view name, const std::array<double, 3>& amounts) {
    json.begin_object(name).member("cpu_millis", std::llround(amounts[0]));
    json.member("memory_bytes", std::llround(amounts[1]));
    json.member("gpus", std::round(amounts[2] * 100) / 100).end_object();
  };
  json.begin_object().member("name", name_of_size(size)).begin_array("points");
  for (const reports::UsePoint& point : points) {
    json.begin_object()
        .member("time", format_time(point.time))
        .member("nodes", std::llround(point.nodes));
    write("allocatable", point.allocatable);
    write("requested", point.requested);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string demand_json(const reports::DemandReport& report) {
  JsonWriter json;
  json.begin_object().member("from", format_time(report.from)).member("to", format_time(report.to));
  json.member("orders", report.orders).member("bids", report.bids);
  json.member("declined", report.orders - report.bids).member("leases", report.leases);
  json.member("declined_checks", report.declined_checks);
  json.member("orders_not_recorded", report.orders_lost);

  json.begin_array("histograms");
  for (const reports::Histogram& histogram : report.histograms) write_histogram(json, histogram);

  std::vector<std::pair<policy::ReasonCode, Series>> declines(report.declines.begin(),
                                                              report.declines.end());
  std::ranges::stable_sort(declines, std::greater{},
                           [](const auto& entry) { return entry.second.asked; });
  json.end_array().begin_array("declines");
  for (const auto& [code, series] : declines) {
    write_series(json.begin_object().member("code", policy::name_of(code)), series);
    json.end_object();
  }

  json.end_array().begin_array("win_rates");
  for (const auto& [model, rates] : report.win_rates) write_win_rates(json, model, rates);
  json.end_array().begin_array("node_sizes");
  for (const auto& [size, points] : report.use) write_use(json, size, points);

  json.end_array().begin_array("notes");
  json.value(
      "Orders that fit nowhere never reach the hook, so they are missing here. Declined quick "
      "checks hint at them.");
  json.value(
      "Asked counts every order, price probes and spam too. Only what was leased is paid for.");
  if (report.orders_lost > 0) {
    json.value(fmt::format("{} more orders came while the journal could not be written.",
                           report.orders_lost));
  }
  return json.end_array().end_object().take();
}

}  // namespace bidgate::api
