#pragma once

#include <stdexcept>

namespace bidgate {

// Input that cannot be used. The message names the cause and is meant for whoever wrote the input.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bidgate
