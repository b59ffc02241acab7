#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace bidgate::text {

// The keys of the maps that are being read, those of the innermost last. A map that is sifted
// keeps no members to look at, and may have millions of keys.
class OpenKeys {
 public:
  OpenKeys();

  void add(std::string_view key, int line);
  std::size_t size() const { return keys_.size(); }

  // The innermost map's keys are those from `first` on.
  void refuse_duplicates(std::size_t first);
  std::unordered_set<std::string> from(std::size_t first) const;
  void forget(std::size_t first);

 private:
  struct Key {
    std::uint32_t offset;  // Each key is followed by a spare byte, so this also tells their order.
    std::uint32_t size;
    int line;
  };

  std::string_view text_of(const Key& key) const { return {&texts_[key.offset], key.size}; }

  std::vector<Key> keys_;
  std::string texts_;
};

}  // namespace bidgate::text
