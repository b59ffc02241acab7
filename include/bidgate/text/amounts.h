#pragma once

// Amounts as people type them in a config or a catalogue. Each parser throws InputError, saying
// what to write instead. Each formatter is exact: its parser gives the same amount back.

#include <cstdint>
#include <string>
#include <string_view>

#include "bidgate/model/resources.h"
#include "bidgate/model/time.h"

namespace bidgate::text {

// "8", "0.5" or "500m", in thousandths. At most kMaxAmount.
std::int64_t parse_cpus(std::string_view text);

// "32Gi", "32 GiB" and "32gi" are binary, and "32G" and "32GB" decimal. At most kMaxAmount.
// "32" and "32m" are refused as ambiguous, and "0" is not.
std::int64_t parse_bytes(std::string_view text);
std::string exact_bytes(std::int64_t bytes);

// A whole number, such as of GPUs. At most kMaxAmount.
std::int64_t parse_count(std::string_view text);

// Whichever of those three suits the resource.
std::int64_t parse_amount(Resource resource, std::string_view text);
std::string exact_amount(Resource resource, std::int64_t amount);

// "5%" or "2.5 %", up to 100%, in millionths.
std::int64_t parse_percent(std::string_view text);
std::string exact_percent(std::int64_t millionths);

// "500ms", "60s", "10 min", "1.5h", "1h30m", "90d" or "2w", up to 100 years. It needs a unit.
Duration parse_duration(std::string_view text);
std::string exact_duration(Duration duration);

}  // namespace bidgate::text
