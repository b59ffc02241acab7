#include "price_script.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <optional>

#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"
#include "price_list.h"

namespace bidgate::config {
namespace {

struct StockScript {
  std::uint64_t digest;
  std::string_view older_version;  // Empty if it prices as today's does.
};

// The versions of price_script_generic.sh in akash-network/helm-charts since GPUs have had prices
// by model. A digest is the start of the SHA-256 of the lines that are no comment, each trimmed,
// and with every TARGET_ rate cut off after its "=".
constexpr std::array<StockScript, 8> kStockScripts{{{0x64a934773e8a3421, ""},
                                                    {0x69d0a94c6098c0e1, ""},
                                                    {0xb3dadbf807b8c804, ""},
                                                    {0x69b0f730338d58c4, "March 2024"},
                                                    {0xe4c0b6277b7695aa, "February 2024"},
                                                    {0x1a19d73e692b0715, "November 2023"},
                                                    {0x145b432bb6e8219f, "November 2023"},
                                                    {0xb5d65713861a22ea, "September 2023"}}};

std::uint64_t digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
  std::uint64_t digest = 0;
  for (std::size_t index = 0; index < sizeof digest; ++index)
    digest = digest << 8 | bytes.at(index);
  return digest;
}

// Reads what follows the "=" of TARGET_CPU="${PRICE_TARGET_CPU:-1.60}" or of TARGET_CPU=1.60.
std::optional<ScriptRate> read_assignment(std::string_view name, std::string_view assigned) {
  std::string value(text::trim(assigned.substr(0, assigned.find('#'))));
  std::erase(value, '"');
  const std::string opening = fmt::format("${{PRICE_{}:-", name);
  const bool fixed = !value.starts_with(opening) || !value.ends_with('}');
  if (!fixed) value = value.substr(opening.size(), value.size() - opening.size() - 1);
  if (value.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;
  try {
    return ScriptRate{parse_rate(value), fixed};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// The script without its comments and its rates, which go into `rates`.
std::string logic_of(std::string_view script, ScriptRates& rates) {
  std::string logic;
  for (const std::string_view written : text::split(script, '\n')) {
    std::string_view line = text::trim(written);
    if (line.empty() || line.starts_with('#')) continue;
    // An indented assignment depends on some condition.
    if (const std::size_t equals = line.find('=');
        written.starts_with("TARGET_") && equals != line.npos) {
      const std::string_view name = line.substr(0, equals);
      if (const auto rate = read_assignment(name, line.substr(equals + 1))) {
        rates["price_" + text::lower(name)] = *rate;
        line = line.substr(0, equals + 1);
      }
    }
    logic.append(line).append("\n");
  }
  return logic;
}

}  // namespace

ScriptRates inspect_script(HelmValues& values) {
  const Field field = values[kScriptKey];
  if (!reaches_script(field)) {
    values.warn(field,
                "is not in these values, so the script was not checked. If it is passed with "
                "--set, import what `helm get values` prints instead. With no script at all, the "
                "provider prices by bidprice*scale, and every price will change.");
    return {};
  }
  std::string script;
  try {
    script = text::base64_decode(field.string());
  } catch (const InputError&) {
    values.warn(field,
                "is no script in base64, so it was not checked. If the real one is "
                "customised, its changes are not carried over.");
    return {};
  }
  if (script.find("BIDGATE_URL") != std::string::npos) {
    values.warn(field, "is already bidgate's hook, so the script before it was not checked.");
    return {};
  }

  ScriptRates rates;
  const std::uint64_t digest = digest_of(logic_of(script, rates));
  const auto* stock = std::ranges::find(kStockScripts, digest, &StockScript::digest);
  if (stock == kStockScripts.end()) {
    values.warn(field,
                "is a customised script, and its own logic is not carried over: these prices are "
                "the stock script's. Decode it with `base64 -d`, compare it with "
                "price_script_generic.sh, and add what it does under owners, ratios or limits.");
  } else if (!stock->older_version.empty()) {
    values.warn(field, fmt::format("is the stock script of {}. These prices are those of today's, "
                                   "which may price GPUs differently.",
                                   stock->older_version));
  }
  return rates;
}

}  // namespace bidgate::config
