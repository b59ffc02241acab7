#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bidgate/text/field.h"

namespace bidgate::akash::sdl {

// Remarks on an SDL that Akash accepts. There are few, and none comes twice.
class Notes {
 public:
  void add(std::string note) {
    constexpr std::size_t kMost = 20;
    if (all_.size() < kMost && std::find(all_.begin(), all_.end(), note) == all_.end()) {
      all_.push_back(std::move(note));
    }
  }

  void add(const text::Field& at, const std::string& note) {
    add("line " + std::to_string(at.line()) + ": " + note);
  }

  const std::vector<std::string>& all() const { return all_; }

 private:
  std::vector<std::string> all_;
};

}  // namespace bidgate::akash::sdl
