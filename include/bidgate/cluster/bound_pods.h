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

// Pods by namespace and name, without what only finds them a node. There can be 150,000, twice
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
  // A number for each node, for as long as a pod is on it.
  class NodeNumbers {
   public:
    std::uint64_t take(const std::string& name);
    void give_back(std::uint64_t number);
    const std::string& name_of(std::uint64_t number) const { return *nodes_[number].name; }

   private:
    struct Named {
      const std::string* name = nullptr;  // A key of numbers_.
      std::size_t pods = 0;
    };

    std::vector<Named> nodes_;
    std::unordered_map<std::string, std::uint64_t> numbers_;
    std::vector<std::uint64_t> spare_;
  };

  Pod unpack(std::string_view key, std::string_view details) const;

  // By the least key that each may hold.
  std::map<std::string, std::string> blocks_{{"", ""}};
  NodeNumbers nodes_;
  std::size_t size_ = 0;
};

}  // namespace bidgate::cluster
