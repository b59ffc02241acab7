#pragma once

#include <string>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/text/field.h"
#include "notes.h"

namespace bidgate::akash::sdl {

// A member of `profiles.compute`.
struct Profile {
  Service replica;
  std::vector<std::string> volume_names;
};

Profile read_profile(const text::Field& profile, Notes& notes);

// Answers repeat names, so they are bounded. Both throw InputError past that.
std::string name_in(const text::Field& scalar);
std::string key_of(const text::Field& member);

}  // namespace bidgate::akash::sdl
