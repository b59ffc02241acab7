#pragma once

// How a script differs from price_script_generic.sh of akash-network/helm-charts, which bidgate
// knows only by a digest of each line.

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bidgate::config {

struct CodeLine {
  int number;
  std::uint32_t digest;  // Without its comment, and however it is spaced.
};

// Those that are neither blank nor a comment.
std::vector<CodeLine> code_lines(std::string_view script);

struct StockLine {
  std::uint32_t digest;
  std::uint8_t first_version;
  std::uint8_t last_version;
};

struct StockHistory {
  std::span<const int> dates;  // Of each version, as 20250204.
  // In the script's order, but for those that set a rate, since any rate is as good as another.
  std::span<const StockLine> lines;
};

StockHistory stock_history();

struct Comparison {
  int date = 0;         // Of the nearest version.
  std::set<int> added;  // Lines that it does not have.
  // Where it has lines that the script lacks: after one that they share, and before the next.
  std::set<std::pair<int, int>> gaps;
};

// Nothing if the script has less than half of any version.
std::optional<Comparison> compare_with_stock(std::span<const CodeLine> script,
                                             const StockHistory& history);

// "February 2025"
std::string month_of(int date);

}  // namespace bidgate::config
