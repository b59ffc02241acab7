#pragma once

#include <string>

#include "bidgate/api/replay.h"

namespace bidgate::cli {

// "90 s", "1.5 h" or "360.0 days".
std::string describe_seconds(double seconds);

// `config` is the name of the one that was tried.
void print_tables(const api::JournalReplay& replay, const std::string& config);
void print_tables(const api::OrdersReplay& replay, const std::string& config);

}  // namespace bidgate::cli
