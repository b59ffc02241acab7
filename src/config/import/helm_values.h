#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fields.h"

namespace bidgate::config {

// A provider's values as Helm sees them, and the warnings that reading them gives.
class HelmValues {
 public:
  // `keys` are those that matter. A misspelt, indented or repeated one gets a warning.
  // Throws InputError if the text is no provider's values.
  HelmValues(std::string_view yaml, std::span<const std::string_view> keys);

  // The last one of that name.
  Field operator[](std::string_view key) const { return Field(root_)[key]; }

  void warn(const Field& field, std::string_view problem);
  std::vector<std::string> take_warnings() { return std::move(warnings_); }

 private:
  void warn_if_lost(const Field& member, std::span<const std::string_view> keys);

  text::Value root_;
  std::vector<std::string> warnings_;
};

// Whether the chart's `if` passes the value on to the script. To Helm, a bare 0 is not set.
bool reaches_script(const Field& field);

// What a program that writes the values puts for a price that it lacks. Provider Console has None.
bool stands_for_no_price(std::string_view text);

// The text, or an InputError that does not quote it: YAML joins an indented line to the value
// above, and that line may be the wallet's.
std::string_view digits_only(std::string_view text);

}  // namespace bidgate::config
