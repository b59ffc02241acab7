#pragma once

#include <optional>
#include <string>

#include "bidgate/akash/chain_rpc.h"

namespace bidgate::akash {

// The JSON in the two attributes that say what a market event is about.
struct EventText {
  std::string id;
  std::string price;
};

// Nothing if a part that this kind has is missing or wrong.
std::optional<MarketEvent> read_market_event(MarketEvent::Kind kind, const EventText& text);

}  // namespace bidgate::akash
