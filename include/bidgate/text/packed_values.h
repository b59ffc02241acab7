#pragma once

#include <cstddef>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bidgate/text/value.h"

namespace bidgate::text {

// Values that are put by for later, in less room than their text took.
class PackedValues {
 public:
  void add(const Value& value);
  std::size_t size() const { return starts_.size(); }

  // The positions have lines, and no columns.
  Value unpack(std::size_t index) const;

 private:
  struct Packer;
  struct Unpacker;

  std::string_view keep(std::string_view bytes);
  std::size_t number_of(std::string_view key);

  std::pmr::monotonic_buffer_resource bytes_;
  std::vector<const char*> starts_;
  std::vector<std::string_view> keys_;
  std::unordered_map<std::string_view, std::size_t> key_numbers_;
};

}  // namespace bidgate::text
