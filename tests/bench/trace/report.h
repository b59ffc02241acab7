#pragma once

#include <string>
#include <vector>

namespace bidgate::bench {

// Percentages.
struct Score {
  double gpus_leased = 0;
  double cpu_leased = 0;
  double eight_gpu_orders_admitted = 0;
};

struct Row {
  std::string load;
  std::vector<Score> scores;  // In the order of the contenders' names, with bidgate last.
};

std::string as_table(const std::vector<std::string>& contenders, const std::vector<Row>& rows);
std::string as_chart(const std::vector<std::string>& contenders, const std::vector<Row>& rows);

}  // namespace bidgate::bench
