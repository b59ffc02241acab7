#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace bidgate {

__extension__ using Int128 = __int128;

inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
inline constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;
inline constexpr std::int64_t kMillisPerCpu = 1000;

// No node, pod or replica has more of anything: 256 TiB. Kubernetes' amounts are capped here and
// larger orders are refused, so that sums over a cluster stay within 64 bits.
inline constexpr std::int64_t kMaxAmount = std::int64_t{1} << 48;

enum class Resource : std::uint8_t { Cpu, Memory, EphemeralStorage, Gpu, Pods };

inline constexpr std::array kAllResources{
    Resource::Cpu, Resource::Memory, Resource::EphemeralStorage, Resource::Gpu, Resource::Pods};

// What a node has, and what a pod takes from it.
struct Resources {
  std::int64_t cpu_millis = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t ephemeral_storage_bytes = 0;
  std::int64_t gpus = 0;
  std::int64_t pods = 0;

  std::int64_t& operator[](Resource resource) { return this->*field(resource); }
  std::int64_t operator[](Resource resource) const { return this->*field(resource); }

  Resources& operator+=(const Resources& other) {
    cpu_millis += other.cpu_millis;
    memory_bytes += other.memory_bytes;
    ephemeral_storage_bytes += other.ephemeral_storage_bytes;
    gpus += other.gpus;
    pods += other.pods;
    return *this;
  }
  Resources& operator-=(const Resources& other) { return *this += other * -1; }
  Resources operator+(const Resources& other) const { return Resources(*this) += other; }
  Resources operator-(const Resources& other) const { return Resources(*this) -= other; }
  Resources operator*(std::int64_t times) const {
    return {cpu_millis * times, memory_bytes * times, ephemeral_storage_bytes * times, gpus * times,
            pods * times};
  }

  // Orders by CPU first. Use fits_in to compare every resource.
  auto operator<=>(const Resources&) const = default;

  bool fits_in(const Resources& room) const {
    return cpu_millis <= room.cpu_millis && memory_bytes <= room.memory_bytes &&
           ephemeral_storage_bytes <= room.ephemeral_storage_bytes && gpus <= room.gpus &&
           pods <= room.pods;
  }

  // The larger, or the smaller, of the two in each resource.
  Resources at_least(const Resources& floor) const {
    return *this + (floor - *this).at_least_zero();
  }
  Resources at_most(const Resources& cap) const { return *this - (*this - cap).at_least_zero(); }

  Resources at_least_zero() const {
    constexpr std::int64_t kZero = 0;
    return {std::max(cpu_millis, kZero), std::max(memory_bytes, kZero),
            std::max(ephemeral_storage_bytes, kZero), std::max(gpus, kZero), std::max(pods, kZero)};
  }

 private:
  static constexpr std::int64_t Resources::* field(Resource resource) {
    constexpr std::array kFields{&Resources::cpu_millis, &Resources::memory_bytes,
                                 &Resources::ephemeral_storage_bytes, &Resources::gpus,
                                 &Resources::pods};
    return kFields[static_cast<std::size_t>(resource)];
  }
};

// How many copies of `each` fit in `room`, up to `most`.
std::int64_t copies_that_fit(const Resources& each, const Resources& room, std::int64_t most);

// The config's name for it: "cpu", "memory", "ephemeral_storage", "gpu" or "pods".
std::string_view name_of(Resource resource);

// "0.5" or "16".
std::string format_cpus(std::int64_t millis);

// For people, so rounded to two decimals: "512Mi" or "3.73Gi".
std::string format_bytes(std::int64_t bytes);

// One of those for CPU and for bytes, and else the number.
std::string format_amount(Resource resource, std::int64_t amount);

// "1 node" or "3 nodes".
std::string counted(std::int64_t count, std::string_view noun);

// "16 CPU", "32Gi of memory" or "1 GPU".
std::string describe(Resource resource, std::int64_t amount);

}  // namespace bidgate
