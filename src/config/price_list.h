#pragma once

#include <string>
#include <string_view>

#include "bidgate/model/decimal.h"

namespace bidgate::config {

// A price under this key matches no card. It only counts towards the highest listed price.
inline constexpr std::string_view kAnyGpu = "*";

// These return the spelling that nodes and orders use, or throw InputError if there is none.

// "A100" is "a100".
std::string parse_gpu_model(std::string_view text);

// "A100.SXM.80GB" is "a100.80Gi.sxm".
std::string parse_gpu_price_key(std::string_view text);

std::string parse_storage_class(std::string_view text);

// USD a month, such as "1.60" or "$950".
Decimal parse_rate(std::string_view text);

}  // namespace bidgate::config
