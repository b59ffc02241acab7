#include "csv.h"

#include <fstream>
#include <sstream>

#include "bidgate/model/input_error.h"

namespace bidgate::bench {

std::vector<CsvRow> read_csv(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw InputError("cannot read " + path);
  std::vector<std::string> header;
  std::vector<CsvRow> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    std::vector<std::string> values;
    for (std::string cell; std::getline(cells, cell, ',');) values.push_back(cell);
    if (header.empty()) {
      header = values;
      continue;
    }
    CsvRow& row = rows.emplace_back();
    for (std::size_t at = 0; at < values.size(); ++at) row[header.at(at)] = values[at];
  }
  return rows;
}

}  // namespace bidgate::bench
