#include "bidgate/model/gpu.h"

namespace bidgate {

bool satisfies(const Card& installed, const Card& wanted) {
  const auto agrees = [&](std::string Card::* field) {
    return (wanted.*field).empty() || wanted.*field == installed.*field;
  };
  return agrees(&Card::model) && agrees(&Card::vendor) && agrees(&Card::ram) &&
         agrees(&Card::interface);
}

std::string describe(const Card& card) {
  std::string text = card.model.empty() ? card.vendor : card.model;
  if (!card.ram.empty()) text += " " + card.ram;
  if (!card.interface.empty()) text += " " + card.interface;
  return text;
}

}  // namespace bidgate
