#include "bidgate/config/address.h"

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {

std::string parse_account(std::string_view text) {
  constexpr std::string_view kPrefix = "akash1";
  constexpr std::size_t kLongest = 90;  // Bech32's limit.
  std::string address = text::lower(text::trim(text));
  if (address.starts_with("akashval")) {
    throw InputError("is a validator's address: an account's starts with akash1");
  }
  if (address.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != address.npos ||
      address == kPrefix || address.size() > kLongest) {
    throw InputError("is not one address: write akash1 and its letters and digits, and no more");
  }
  if (!address.starts_with(kPrefix)) {
    throw InputError(
        "does not start with akash1: a key's name or another chain's address won't do");
  }
  return address;
}

}  // namespace bidgate::config
