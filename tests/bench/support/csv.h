#pragma once

#include <map>
#include <string>
#include <vector>

namespace bidgate::bench {

using CsvRow = std::map<std::string, std::string>;  // By the header's names.

std::vector<CsvRow> read_csv(const std::string& path);

}  // namespace bidgate::bench
