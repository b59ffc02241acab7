#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "helm_values.h"
#include "script_text.h"
#include "stock_script.h"

namespace bidgate::config {

inline constexpr std::string_view kGpuMappingsKey = "price_target_gpu_mappings";
inline constexpr std::string_view kAllowListKey = "whitelist_url";
inline constexpr std::array<std::string_view, 8> kRateKeys{
    "price_target_cpu",         "price_target_memory",      "price_target_hd_ephemeral",
    "price_target_hd_pers_hdd", "price_target_hd_pers_ssd", "price_target_hd_pers_nvme",
    "price_target_endpoint",    "price_target_ip"};

// Settings that no Helm value gives, by the script's names for them.
inline constexpr std::string_view kEveryGpuRate = "TARGET_GPU_UNIT";
inline constexpr std::string_view kBlocksAMonth = "blocks_a_month";
inline constexpr std::string_view kFixedAktPrice = "usd_per_akt";

struct PriceScript {
  struct Setting {
    std::string text;
    int line = 0;
  };

  // Those in which the script's own text overrules the Helm value, by that value's key.
  std::map<std::string_view, Setting> settings;
  bool custom = false;      // It is like no stock script.
  std::optional<int> date;  // Of the stock script that it is, or is nearest to.
  bool declines_uact = false;
};

// Warns of all in the script that is not carried over, and of each rate that it cannot tell. The
// script is never run, and only its settings are ever quoted.
PriceScript read_price_script(HelmValues& values, const StockHistory& history);

}  // namespace bidgate::config
