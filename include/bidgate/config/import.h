#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bidgate::config {

struct Imported {
  std::string yaml;
  std::vector<std::string> warnings;     // What in these values needs the admin's attention.
  std::vector<std::string> differences;  // Where bidgate will not bid as the stock script does.
};

// The config that gives the prices which the stock script gives under these Helm values, even where
// their author meant something else: a warning then says so. Only the keys about bidding are read,
// so nothing of the wallet is ever copied. Throws InputError.
Imported import_helm_values(std::string_view values);

}  // namespace bidgate::config
