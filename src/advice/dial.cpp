#include "dial.h"

#include <map>
#include <tuple>

namespace bidgate::advice {
namespace {

using Kind = Dial::Kind;

auto& figure(auto& service, Kind kind, std::size_t volume) {
  switch (kind) {
    case Kind::Gpus:
      return service.gpus;
    case Kind::Ips:
      return service.ips;
    case Kind::Memory:
      return service.memory_bytes;
    case Kind::Cpu:
      return service.cpu_millis;
    case Kind::Volume:
      return service.volumes[volume].bytes;
    case Kind::Count:
      break;
  }
  return service.count;
}

// How far a size may be raised without the order's total overflowing.
std::int64_t safe_size(const Order& order) {
  Int128 sizes = 0;
  for (const Service& service : order.services) {
    sizes += Int128{service.count} * (std::ssize(service.volumes) + 2);
  }
  return static_cast<std::int64_t>((Int128{1} << 58) / sizes);
}

}  // namespace

std::vector<Profile> profiles_of(const Draft& draft) {
  std::vector<Profile> profiles;
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < draft.order.services.size(); ++i) {
    const std::size_t index =
        draft.from_sdl() ? by_name.emplace(draft.entries[i].profile, profiles.size()).first->second
                         : i;
    if (index == profiles.size()) profiles.emplace_back();
    profiles[index].push_back(i);
  }
  std::ranges::stable_sort(profiles, std::greater{}, [&](const Profile& profile) {
    const Service& service = draft.order.services[profile.front()];
    return std::tuple(service.gpus, service.cpu_millis * service.count, service.memory_bytes);
  });
  return profiles;
}

std::int64_t Dial::of(const Draft& draft) const {
  return figure(draft.order.services[services.front()], kind, volume);
}

void Dial::set(Draft& draft, std::int64_t value) const {
  for (const std::size_t i : services) figure(draft.order.services[i], kind, volume) = value;
  if (kind == Kind::Count && draft.from_sdl()) draft.order.max_price = sdl_max_price(draft);
}

Draft Dial::with(Draft draft, std::int64_t value) const {
  set(draft, value);
  return draft;
}

std::optional<policy::Measure> Dial::measure(const Draft& draft) const {
  if (kind == Kind::Gpus) return policy::Measure::Gpu;
  if (kind == Kind::Cpu) return policy::Measure::Cpu;
  if (kind == Kind::Memory) return policy::Measure::Memory;
  if (kind != Kind::Volume) return std::nullopt;
  const Volume& disk = draft.order.services[services.front()].volumes[volume];
  if (disk.persistent()) return policy::Measure::PersistentStorage;
  return disk.storage_class == kRamClass ? policy::Measure::Memory
                                         : policy::Measure::EphemeralStorage;
}

std::int64_t Dial::last_passing(std::int64_t good, std::int64_t bad,
                                const std::function<bool(std::int64_t)>& passes) const {
  const bool upwards = good < bad;
  // In steps: the round values that lie strictly between the two.
  std::int64_t first = std::min(good, bad) / step + 1;
  std::int64_t last = (std::max(good, bad) - 1) / step;
  while (first <= last) {
    const std::int64_t middle = first + (last - first) / 2;
    const bool passed = passes(middle * step);
    if (passed) good = middle * step;
    if (passed == upwards) {
      first = middle + 1;
    } else {
      last = middle - 1;
    }
  }
  return good;
}

std::vector<Dial> dials_of(const Draft& draft, const Overcommit& overcommit) {
  const std::int64_t safe = safe_size(draft.order);
  std::vector<Dial> dials;
  const auto add_size = [&](Dial dial, Resource resource, std::int64_t step) {
    const std::int64_t now = dial.of(draft);
    dial.step = step;
    // The hook's amounts are divided, so they may be below the chain's minimum.
    dial.least = draft.from_sdl() ? kChainMin[resource] : std::min(kChainMin[resource], now);
    dial.most = std::max(std::min(kChainMax[resource], std::max(safe, now)), dial.least);
    if (!draft.from_sdl()) dial.most = std::max(dial.most, now);
    dials.push_back(std::move(dial));
  };
  for (const Profile& profile : profiles_of(draft)) {
    const Service& replica = draft.order.services[profile.front()];
    if (replica.gpus > 0) dials.push_back({Kind::Gpus, profile, 0, 1, kChainMax.gpus});
    add_size({Kind::Memory, profile}, Resource::Memory, kMebibyte);
    add_size({Kind::Cpu, profile}, Resource::Cpu, draft.from_sdl() ? overcommit.cpu : 1);
    for (std::size_t volume = 0; volume < replica.volumes.size(); ++volume) {
      add_size({Kind::Volume, profile, volume}, Resource::EphemeralStorage, kMebibyte);
    }
    for (const std::size_t i : profile) {
      const Service& service = draft.order.services[i];
      const std::int64_t merged = draft.from_sdl() ? std::ssize(draft.entries[i].services) : 1;
      if (service.ips > 0) dials.push_back({Kind::Ips, {i}, 0, 0, service.ips});
      if (service.count > merged) dials.push_back({Kind::Count, {i}, 0, merged, service.count});
    }
  }
  return dials;
}

}  // namespace bidgate::advice
