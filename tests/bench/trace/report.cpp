#include "report.h"

#include <fmt/core.h>

#include <array>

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
  constexpr std::array kColours{"#b8bec7", "#9aa3af", "#7b8694", "#5d6978", "#1a7f4b"};
  constexpr std::size_t kBarHeight = 16;
  constexpr std::size_t kHeading = 30;
  constexpr std::size_t kColumnWidth = 440;
  constexpr std::size_t kColumns = 2;
  const std::size_t group_height = kHeading + contenders.size() * kBarHeight;

  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" )"
      R"(font-size="12"><rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="10" y="20" font-size="15" font-weight="bold">Share of GPUs leased</text>)"
      "\n",
      kColumns * kColumnWidth, (rows.size() + 1) / kColumns * group_height + kHeading + 10);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::size_t left = index % kColumns * kColumnWidth + 10;
    const std::size_t top = index / kColumns * group_height + kHeading;
    svg += fmt::format("<text x=\"{}\" y=\"{}\" font-weight=\"bold\">{}</text>\n", left, top + 22,
                       rows[index].load);
    for (std::size_t bar = 0; bar < contenders.size(); ++bar) {
      const double percent = rows[index].scores[bar].gpus_leased;
      svg += fmt::format(R"svg(<g transform="translate({},{})"><text y="11">{}</text>)svg"
                         R"(<rect x="100" width="{:.0f}" height="13" fill="{}"/>)"
                         "<text x=\"{:.0f}\" y=\"11\">{:.1f}%</text></g>\n",
                         left, top + kHeading + bar * kBarHeight, contenders[bar], percent * 2.7,
                         kColours.at(bar), 105 + percent * 2.7, percent);
    }
  }
  return svg + "</svg>\n";
}

}  // namespace bidgate::bench
