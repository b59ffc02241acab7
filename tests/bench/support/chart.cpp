#include "chart.h"

#include <fmt/core.h>

#include <array>

namespace bidgate::bench {

std::string as_svg(const std::string& title, const std::vector<BarGroup>& groups,
                   std::size_t columns) {
  constexpr std::array kColours{"#b8bec7", "#9aa3af", "#7b8694", "#5d6978", "#1a7f4b"};
  constexpr std::size_t kBarHeight = 16;
  constexpr std::size_t kHeading = 30;
  constexpr std::size_t kWidth = 880;
  constexpr std::size_t kWords = 170;
  const std::size_t column_width = kWidth / columns;
  const double scale = static_cast<double>(column_width - kWords) / 100;
  const std::size_t group_height = kHeading + groups.front().bars.size() * kBarHeight;

  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" )"
      R"(font-size="12"><rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="10" y="20" font-size="15" font-weight="bold">{}</text>)"
      "\n",
      kWidth, (groups.size() + columns - 1) / columns * group_height + kHeading + 10, title);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const auto& [heading, bars] = groups[index];
    const std::size_t left = index % columns * column_width + 10;
    const std::size_t top = index / columns * group_height + kHeading;
    svg += fmt::format("<text x=\"{}\" y=\"{}\" font-weight=\"bold\">{}</text>\n", left, top + 22,
                       heading);
    for (std::size_t at = 0; at < bars.size(); ++at) {
      const double length = bars[at].percent * scale;
      svg += fmt::format(R"svg(<g transform="translate({},{})"><text y="11">{}</text>)svg"
                         R"(<rect x="100" width="{:.0f}" height="13" fill="{}"/>)"
                         "<text x=\"{:.0f}\" y=\"11\">{}</text></g>\n",
                         left, top + kHeading + at * kBarHeight, bars[at].name, length,
                         at + 1 == bars.size() ? kColours.back() : kColours.at(at), 105 + length,
                         bars[at].label);
    }
  }
  return svg + "</svg>\n";
}

}  // namespace bidgate::bench
