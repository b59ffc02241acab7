#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/model/gpu.h"
#include "bidgate/model/resources.h"
#include "bidgate/model/time.h"

namespace bidgate::cluster {

// For an old pod to stop. A controller that is refused for longer backs off for minutes.
inline constexpr Duration kLongestWait = std::chrono::minutes(2);

// The place of a lease's pod that is stopping or gone, until another takes it.
struct Vacancy {
  std::string pod;
  std::string node;
  Resources request;
  std::vector<Card> cards;  // Those of its node.
  Time wait_until;          // By then the old pod should have gone.
  std::optional<Time> gone;
  Time handed_out;  // When a new pod was last admitted in its place.
  Devices devices;

  bool operator==(const Vacancy&) const = default;
};

// One service of a lease, while its pods are being replaced.
struct Update {
  std::string lease;
  std::uint32_t group = 0;
  std::int64_t replicas = 0;  // How many it has when it is whole.
  std::vector<Vacancy> vacancies;

  bool operator==(const Update&) const = default;
};

}  // namespace bidgate::cluster
