#include "report.h"

#include <fmt/core.h>

#include "support/chart.h"

namespace bidgate::bench {

std::string as_table(const std::vector<std::string>& contenders, const std::vector<Row>& rows) {
  std::string text = "| Load | Measure |";
  std::string rule = "|---|---|";
  for (const std::string& name : contenders) {
    text += " " + name + " |";
    rule += "---|";
  }
  text += "\n" + rule + "\n";
  for (const Row& row : rows) {
    const auto add_line = [&](const std::string& load, const char* measure, double Score::* field) {
      text += fmt::format("| {} | {} |", load, measure);
      for (const Score& score : row.scores) text += fmt::format(" {:.1f}% |", score.*field);
      text += "\n";
    };
    add_line(row.load, "GPUs leased", &Score::gpus_leased);
    add_line("", "CPU leased", &Score::cpu_leased);
    add_line("", "8-GPU orders admitted", &Score::eight_gpu_orders_admitted);
  }
  return text;
}

std::string as_chart(const std::vector<std::string>& contenders, const std::vector<Row>& rows) {
  std::vector<BarGroup> groups;
  for (const Row& row : rows) {
    groups.push_back({row.load});
    for (std::size_t at = 0; at < contenders.size(); ++at) {
      const double percent = row.scores[at].gpus_leased;
      groups.back().bars.push_back({contenders[at], percent, fmt::format("{:.1f}%", percent)});
    }
  }
  return as_svg("Share of GPUs leased", groups, 2);
}

}  // namespace bidgate::bench
