#include "inputs.h"

#include <fmt/core.h>

#include <random>
#include <set>

#include "bidgate/text/amounts.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bench {
namespace {

using namespace bidgate;

// Not a std distribution, whose numbers differ between libraries.
std::int64_t between(std::mt19937& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random()) % (most - least + 1);
}

// $0.03 a CPU, $0.004 a GiB and $0.90 a GPU, times a percentage. The system keeps 0.2 CPU and 1Gi
// where there is `overhead`.
void add_type(Input& input, const Resources& whole, std::int64_t percent, bool overhead) {
  const std::int64_t micros =
      (whole.cpu_millis * 30 + whole.memory_bytes / kGibibyte * 4000 + whole.gpus * 900'000) *
      percent / 100;
  input.catalog.push_back({fmt::format("type-{}", input.catalog.size()),
                           whole.cpu_millis,
                           whole - (overhead ? Resources{200, kGibibyte} : Resources{}),
                           {},
                           Decimal::from_attos(Int128{micros} * (Decimal::kOne / 1'000'000))});
}

// CPU, memory and GPUs, from the second to the fourth column.
std::vector<Resources> read_rows(const std::string& path) {
  const std::string csv = text::read_file(path);
  std::vector<Resources> rows;
  const std::vector<std::string_view> lines = text::split(text::trim(csv), '\n');
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const std::vector<std::string_view> cells = text::split(lines[at], ',');
    rows.push_back({text::parse_count(cells.at(1)), text::parse_count(cells.at(2)) * kMebibyte,
                    kMaxAmount, text::parse_count(cells.at(3)), 110});
  }
  return rows;
}

}  // namespace

Input cloud(std::size_t shapes, unsigned seed) {
  std::mt19937 random(seed);
  Input input;
  for (int family = 0; family < 40; ++family) {
    const std::int64_t gib_per_cpu = std::int64_t{2} << (family % 4);
    const std::int64_t cpus_per_gpu = family < 32 ? 0 : 8 + 8 * between(random, 0, 2);
    const std::int64_t percent = between(random, 85, 125);
    for (const std::int64_t cpus : {2, 4, 8, 16, 32, 48, 64, 96, 128, 192}) {
      const std::int64_t gpus =
          cpus_per_gpu == 0 ? 0 : std::clamp<std::int64_t>(cpus / cpus_per_gpu, 1, 8);
      add_type(input, {cpus * kMillisPerCpu, cpus * gib_per_cpu * kGibibyte, kMaxAmount, gpus, 110},
               percent, true);
    }
  }

  std::vector<Service> services;
  for (std::size_t at = 0; at < shapes; ++at) {
    const std::int64_t cpu = between(random, 100, std::int64_t{500} << between(random, 0, 5));
    const std::int64_t mib = std::max<std::int64_t>(cpu * between(random, 5, 100) / 10, 64);
    services.push_back({cpu, mib * kMebibyte, {}, at % 5 == 4 ? between(random, 1, 2) : 0});
  }
  for (std::size_t at = 0; at < 5000; ++at)
    input.needs.workloads.push_back({{}, services[at % shapes]});
  return input;
}

Input trace(const std::string& folder, const std::string& pod_list, unsigned seed) {
  std::mt19937 random(seed);
  Input input;
  const std::vector<Resources> nodes = read_rows(folder + "/openb_node_list_all_node.csv");
  for (const Resources& node : std::set(nodes.begin(), nodes.end())) {
    add_type(input, node, between(random, 85, 125), false);
  }
  for (const Resources& pod :
       read_rows(fmt::format("{}/openb_pod_list_{}.csv", folder, pod_list))) {
    input.needs.workloads.push_back({{}, {pod.cpu_millis, pod.memory_bytes, {}, pod.gpus}});
  }
  return input;
}

}  // namespace bench
