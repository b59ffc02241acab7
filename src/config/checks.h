#pragma once

#include "bidgate/config/config.h"
#include "fields.h"

namespace bidgate::config {

// All that one file sets, while it can still be changed.
struct Whole {
  Config config;
  policy::Settings settings;
};

// Once a struct's rows are read from `map`: refuses keys that do not go together, and sets the
// defaults that follow other keys.
void settle(const Field& root, Whole& whole);
void settle(const Field& map, Chain& chain);
void settle(const Field& map, Webhook& webhook);
void settle(const Field& map, Public& open);
void settle(const Field& map, Journal& journal);
void settle(const Field& map, Failover& failover);
void settle(const Field& map, policy::Ratio& ratio);
void settle(const Field& map, policy::Contract& contract);
void settle(const Field&, auto&) {}

}  // namespace bidgate::config
