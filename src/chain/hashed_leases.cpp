#include "hashed_leases.h"

#include <fmt/core.h>

#include <algorithm>

namespace bidgate::chain {
namespace {

constexpr std::size_t kMaxHashedLeases = 200'000;

std::size_t hash_of_lease(const OrderId& id) {
  const auto& [dseq, gseq, oseq] = id.number;
  return std::hash<std::string>()(fmt::format("{}/{}/{}/{}", id.owner, dseq, gseq, oseq));
}

}  // namespace

void HashedLeases::put(const OrderId& id, std::int64_t census) {
  const std::size_t hash = hash_of_lease(id);
  const auto place = std::ranges::lower_bound(entries_, hash, {}, &Entry::hash);
  if (place != entries_.end() && place->hash == hash) {
    place->census = census;
  } else if (entries_.size() < kMaxHashedLeases) {
    entries_.insert(place, {hash, census});
  }
}

void HashedLeases::erase(const OrderId& id) {
  const auto found = std::ranges::equal_range(entries_, hash_of_lease(id), {}, &Entry::hash);
  entries_.erase(found.begin(), found.end());
}

void HashedLeases::erase_before(std::int64_t census) {
  std::erase_if(entries_, [census](const Entry& entry) { return entry.census < census; });
}

bool HashedLeases::contains(const OrderId& id) const {
  return std::ranges::binary_search(entries_, hash_of_lease(id), {}, &Entry::hash);
}

}  // namespace bidgate::chain
