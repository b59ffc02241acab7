#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/text/field.h"

namespace bidgate::akash::sdl {

// The group of the services that say `interconnect: []`.
inline constexpr std::string_view kUnnamedGroup = "auto";
// A placement with an interconnect group must have this attribute, as "true".
inline constexpr std::string_view kInterconnectAttribute = "capabilities/gpu-interconnect";

// Remarks on an SDL that Akash accepts. There are few, and none comes twice.
class Notes {
 public:
  void add(std::string note) {
    constexpr std::size_t kMost = 20;
    if (all_.size() < kMost && std::ranges::find(all_, note) == all_.end()) {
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

// A member of `profiles.compute`.
struct Profile {
  Service replica;
  std::vector<std::string> volume_names;
};

Profile read_profile(const text::Field& profile, Notes& notes);

// "2" or "2.0". Throws InputError.
std::int64_t parse_whole(std::string_view text);

// Answers repeat names, so they are bounded. Both throw InputError past that.
std::string name_in(const text::Field& scalar);
std::string key_of(const text::Field& member);

}  // namespace bidgate::akash::sdl
