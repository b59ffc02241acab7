#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace bidgate::journal {

// Why a journal cannot be used. The message follows its name: "is locked by another program".
class Trouble : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Passing,   // A lock, or a full disk: the same write may work later.
    Unusable,  // The file is not to be written again.
    TooLarge,  // The write would pass the size cap.
  };

  Trouble(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  static Trouble damaged(const std::string& how) { return {Kind::Unusable, "is corrupt: " + how}; }

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace bidgate::journal
