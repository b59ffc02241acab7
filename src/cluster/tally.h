#pragma once

#include <map>

namespace bidgate::cluster {

// Adds to a key's sum, and drops the key once that is zero.
template <typename Key, typename Amount>
void tally(std::map<Key, Amount>& sums, const Key& key, const Amount& amount) {
  const auto sum = sums.try_emplace(key).first;
  sum->second += amount;
  if (sum->second == Amount{}) sums.erase(sum);
}

}  // namespace bidgate::cluster
