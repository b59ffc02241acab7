#pragma once

#include <string>

#include "profile.h"

namespace bidgate::akash::sdl {

// What a placement asks of a provider besides room. Its services must agree on that.
class Requirements {
 public:
  Requirements(text::Field placement, Notes& notes);

  // `service` is a member of `services`. Throws InputError where Akash's converters would refuse.
  void add(const text::Field& service, const Service& replica, Notes& notes);

 private:
  void add_interconnect(std::string_view service, const std::string& group, Notes& notes);
  void add_tee(const text::Field& tee, const Service& replica, Notes& notes);

  text::Field placement_;
  std::string with_unnamed_group_;  // A service's name, as is the next.
  std::string with_named_group_;
  std::string tee_;
};

}  // namespace bidgate::akash::sdl
