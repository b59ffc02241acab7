#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "bidgate/model/draft.h"
#include "bidgate/policy/settings.h"

namespace bidgate::advice {

// The services that share one of an SDL's profiles, and so change together.
using Profile = std::vector<std::size_t>;

// The largest first.
std::vector<Profile> profiles_of(const Draft& draft);

// One figure of a draft that advice may change.
struct Dial {
  enum class Kind : std::uint8_t { Gpus, Ips, Memory, Cpu, Volume, Count };

  Kind kind = Kind::Cpu;
  Profile services;
  std::size_t volume = 0;
  std::int64_t least = 1;
  std::int64_t most = 1;
  std::int64_t step = 1;

  // Any value between two that pass also passes. That is not so for the other kinds: more GPUs
  // can strand fewer, and an order with no IP may not use the IPs' reserve.
  bool continuous() const {
    return kind == Kind::Memory || kind == Kind::Cpu || kind == Kind::Volume;
  }

  std::int64_t of(const Draft& draft) const;
  std::int64_t clamped(const Draft& draft) const { return std::clamp(of(draft), least, most); }
  void set(Draft& draft, std::int64_t value) const;
  Draft with(Draft draft, std::int64_t value) const;

  // What it adds to in a ratio.
  std::optional<policy::Measure> measure(const Draft& draft) const;

  // The value nearest `bad` that passes, given that `good` does and `bad` does not.
  std::int64_t last_passing(std::int64_t good, std::int64_t bad,
                            const std::function<bool(std::int64_t)>& passes) const;
};

// Profile by profile.
std::vector<Dial> dials_of(const Draft& draft, const Overcommit& overcommit);

}  // namespace bidgate::advice
