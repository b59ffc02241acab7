#include "loads.h"

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <sstream>

#include "bidgate/model/input_error.h"
#include "support/csv.h"

namespace bidgate::bench {
namespace {

Resources amounts_of(double cpus, double memory_gib, std::int64_t gpus, std::int64_t pods) {
  return {std::llround(cpus * kMillisPerCpu), std::llround(memory_gib * kGibibyte), 0, gpus, pods};
}

struct Stream {
  std::vector<Resources> sizes;
  Resource fills = Resource::Cpu;
  double load = 0;
  Duration mean_life{};
  Duration from{};
  Duration until = kRunTime;
};

void add_orders(Stream stream, const Provider& provider, std::mt19937_64& random,
                std::vector<reports::ListedOrder>& orders) {
  std::erase_if(stream.sizes, [&](const Resources& size) {
    return (size.gpus > 0) != (stream.fills == Resource::Gpu) ||
           std::ranges::none_of(provider.nodes,
                                [&](const Node& node) { return size.fits_in(node.allocatable); });
  });
  if (stream.load == 0 || stream.sizes.empty()) return;
  Resources total;
  for (const Resources& size : stream.sizes) total += size;
  const double running =
      stream.load * static_cast<double>(provider.total()[stream.fills] * std::ssize(stream.sizes)) /
      static_cast<double>(total[stream.fills]);
  std::exponential_distribution<double> exponential;
  const auto lives = [&](double part) {
    return std::chrono::ceil<Duration>(stream.mean_life * (part * exponential(random)));
  };
  for (Duration at = stream.from + lives(1 / running); at < stream.until;
       at += lives(1 / running)) {
    const Resources& size = stream.sizes[random() % stream.sizes.size()];
    const Service service{size.cpu_millis, size.memory_bytes, {}, size.gpus};
    orders.push_back({at, {.services = {service}, .max_price = Decimal{1'000'000'000}}, lives(1)});
  }
}

}  // namespace

Resources Provider::total() const {
  Resources sum;
  for (const Node& node : nodes) sum += node.allocatable;
  return sum;
}

Provider parse_provider(const std::string& text) {
  constexpr std::int64_t kPodSlots = 110;
  Provider provider;
  std::istringstream in(text);
  std::getline(in, provider.name, '=');
  for (char mark = '+'; mark == '+' && in;) {
    int count = 0;
    double cpus = 0;
    double memory_gib = 0;
    std::int64_t gpus = 0;
    in >> count >> mark >> cpus >> mark >> memory_gib >> mark >> gpus >> mark;
    for (; count > 0 && in; --count) {
      Node node{fmt::format("node{:04}", provider.nodes.size()), Exclusion::None,
                amounts_of(cpus, memory_gib, gpus, kPodSlots)};
      if (gpus > 0) node.hardware.cards = {{{"nvidia", "card"}, gpus}};
      provider.nodes.push_back(std::move(node));
    }
  }
  if (!(in >> provider.usd_per_gpu) || provider.total().gpus <= 0) {
    throw InputError(text +
                     " is not a provider with GPUs, such as Mixed=3x62,250,1+2x62,250,0@950");
  }
  return provider;
}

std::vector<Resources> read_sizes(const std::string& path) {
  std::vector<Resources> sizes;
  for (const CsvRow& row : read_csv(path)) {
    sizes.insert(sizes.end(), std::stoul(row.at("templates")),
                 amounts_of(std::stod(row.at("cpu")), std::stod(row.at("memory_gib")),
                            std::stoll(row.at("gpus")), 1));
  }
  return sizes;
}

std::vector<reports::ListedOrder> draw_orders(const Provider& provider,
                                              const std::vector<Resources>& sizes,
                                              const GpuLoad& load, bool flood, std::uint64_t seed) {
  std::vector<Resources> miners;
  for (const double cpus : {4, 8, 16, 32}) miners.push_back(amounts_of(cpus, 4, 0, 1));
  std::mt19937_64 random(seed);
  std::vector<reports::ListedOrder> orders;
  for (const Stream& stream :
       {Stream{sizes, Resource::Gpu, load.first_half, 7 * kDay, {}, kRunTime / 2},
        Stream{sizes, Resource::Gpu, load.second_half, 7 * kDay, kRunTime / 2},
        Stream{sizes, Resource::Cpu, 0.3, 14 * kDay},
        Stream{miners, Resource::Cpu, flood ? 3.0 : 0.0, 45 * kDay}}) {
    add_orders(stream, provider, random, orders);
  }
  std::ranges::stable_sort(orders, {}, &reports::ListedOrder::at);
  return orders;
}

}  // namespace bidgate::bench
