#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/objects.h"

namespace bidgate::cluster {

// Pods by namespace and name, without their `needs` and `preferred_node`. There can be 150,000,
// twice over during a relist, and an unordered_map of them takes nearly three times the memory.
// So each bucket of this hash table is one string, with a few pods packed end to end.
class BoundPods {
 public:
  // The pod must not be there already.
  void add(const Pod& pod);
  void erase(std::string_view namespace_name, std::string_view name);

  std::optional<Pod> find(std::string_view namespace_name, std::string_view name) const;
  void for_each(const std::function<void(const Pod&)>& visit) const;
  std::size_t size() const { return size_; }

 private:
  std::size_t bucket_of(std::string_view namespace_name, std::string_view name) const;
  void split_a_bucket();

  std::vector<std::string> buckets_ = std::vector<std::string>(1);
  std::size_t size_ = 0;
};

}  // namespace bidgate::cluster
