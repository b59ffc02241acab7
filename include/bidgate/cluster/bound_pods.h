#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bidgate/model/objects.h"

namespace bidgate::cluster {

// Pods by namespace and name, without preferences and constraints. There can be 150,000, twice
// over during a relist, and a map of them takes seven times the memory. So they are packed in
// order into blocks, where a pod spells out only what its key does not share with the last.
class BoundPods {
 public:
  BoundPods() = default;
  BoundPods(BoundPods&&) = default;
  BoundPods& operator=(BoundPods&&) = default;

  // The pod must not be there already.
  void add(const Pod& pod);
  void erase(std::string_view namespace_name, std::string_view name);

  std::optional<Pod> find(std::string_view namespace_name, std::string_view name) const;
  // A namespace's pods come together.
  void for_each(const std::function<void(const Pod&)>& visit) const;
  void for_each_in(std::string_view namespace_name,
                   const std::function<void(const Pod&)>& visit) const;
  std::size_t size() const { return size_; }

 private:
  // A number for each key of the map, for as long as a pod has it.
  template <typename Map>
  class Numbers {
   public:
    using Key = typename Map::key_type;

    std::uint64_t take(const Key& key);
    void give_back(std::uint64_t number);
    const Key& key_of(std::uint64_t number) const { return *uses_[number].key; }

   private:
    struct Use {
      const Key* key = nullptr;  // In numbers_.
      std::size_t pods = 0;
    };

    std::vector<Use> uses_;
    Map numbers_;
    std::vector<std::uint64_t> spare_;
  };

  Pod unpack(std::string_view key, std::string_view details) const;

  // By the least key that each may hold.
  std::map<std::string, std::string> blocks_{{"", ""}};
  Numbers<std::unordered_map<std::string, std::uint64_t>> nodes_;
  Numbers<std::map<Hardware, std::uint64_t>> needs_;
  std::size_t size_ = 0;
};

}  // namespace bidgate::cluster
