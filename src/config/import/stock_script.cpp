#include "stock_script.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

#include "stock_lines.inc"

// As scripts/stock_lines.py has it.
std::string plain_code(std::string_view line) {
  std::string code;
  for (const char c : line) {
    const bool blank = c == ' ' || c == '\t';
    const bool after_blank = code.empty() || code.back() == ' ';
    if (c == '#' && after_blank) break;
    if (!blank || !after_blank) code += blank ? ' ' : c;
  }
  return std::string(text::trim(code));
}

std::uint32_t digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
  std::uint32_t digest = 0;
  for (std::size_t at = 0; at < sizeof digest; ++at) digest = digest << 8 | bytes.at(at);
  return digest;
}

// By their longest common subsequence. Also says how many of the version's lines are missing.
std::pair<Comparison, std::size_t> align(std::span<const CodeLine> script,
                                         const std::vector<std::uint32_t>& version) {
  // How many lines they share from there on.
  std::vector shared(script.size() + 1, std::vector<std::size_t>(version.size() + 1));
  for (std::size_t own = script.size(); own-- > 0;) {
    for (std::size_t stock = version.size(); stock-- > 0;) {
      shared[own][stock] = script[own].digest == version[stock]
                               ? shared[own + 1][stock + 1] + 1
                               : std::max(shared[own + 1][stock], shared[own][stock + 1]);
    }
  }
  Comparison comparison;
  int last_shared = 0;
  bool in_gap = false;
  for (std::size_t own = 0, stock = 0; own < script.size() || stock < version.size();) {
    const bool both = own < script.size() && stock < version.size();
    if (both && script[own].digest == version[stock]) {
      if (std::exchange(in_gap, false)) comparison.gaps.emplace(last_shared, script[own].number);
      last_shared = script[own++].number;
      ++stock;
    } else if (stock < version.size() && shared[own][stock + 1] == shared[own][stock]) {
      in_gap = true;
      ++stock;
    } else {
      comparison.added.insert(script[own++].number);
    }
  }
  if (in_gap) comparison.gaps.emplace(last_shared, script.back().number + 1);
  return {comparison, version.size() - shared[0][0]};
}

}  // namespace

std::vector<CodeLine> code_lines(std::string_view script) {
  std::vector<CodeLine> lines;
  int number = 0;
  for (const std::string_view line : text::split(script, '\n')) {
    ++number;
    if (const std::string code = plain_code(line); !code.empty()) {
      lines.push_back({number, digest_of(code)});
    }
  }
  return lines;
}

StockHistory stock_history() {
  return {kStockDates, kStockLines};
}

std::optional<Comparison> compare_with_stock(std::span<const CodeLine> script,
                                             const StockHistory& history) {
  if (script.empty()) return std::nullopt;
  std::optional<Comparison> nearest;
  std::size_t fewest_changes = 0;
  for (std::size_t index = 0; index < history.dates.size(); ++index) {
    std::vector<std::uint32_t> version;
    for (const StockLine& line : history.lines) {
      if (line.first_version <= index && index <= line.last_version) version.push_back(line.digest);
    }
    auto [comparison, missing] = align(script, version);
    const std::size_t changes = comparison.added.size() + missing;
    if (2 * missing > version.size() || (nearest && changes > fewest_changes)) continue;
    comparison.date = history.dates[index];
    nearest = std::move(comparison);
    fewest_changes = changes;
  }
  return nearest;
}

std::string month_of(int date) {
  constexpr std::array kMonths{"January",   "February", "March",    "April",
                               "May",       "June",     "July",     "August",
                               "September", "October",  "November", "December"};
  return fmt::format("{} {}", kMonths.at(date / 100 % 100 - 1), date / 10'000);
}

}  // namespace bidgate::config
