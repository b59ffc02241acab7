#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bidgate::config {

inline constexpr std::string_view kScriptKey = "bidpricescript";

struct Imported {
  std::string yaml;
  std::vector<std::string> warnings;     // What in these values needs the admin's attention.
  std::vector<std::string> differences;  // Where bidgate will not bid as the script does.
};

// The config that gives the prices which the script in these Helm values gives, even where their
// author meant something else. A warning says so then, and wherever the import cannot tell. Only
// the keys about bidding and the chain are read, so no secret of the wallet is ever copied. Throws
// InputError.
Imported import_helm_values(std::string_view values);

}  // namespace bidgate::config
