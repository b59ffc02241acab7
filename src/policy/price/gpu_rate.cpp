#include "bidgate/policy/gpu_pool.h"
#include "bidgate/policy/placement.h"
#include "bidgate/policy/price.h"

namespace bidgate::policy {
namespace {

// `wanted`, with what it leaves open taken from a key such as "a100.80Gi.sxm".
Card filled_in(Card wanted, std::string_view key) {
  for (bool first = true; !key.empty(); first = false) {
    const std::string_view part = key.substr(0, key.find('.'));
    key.remove_prefix(std::min(part.size() + 1, key.size()));
    const bool is_interface = part == "pcie" || part == "sxm";
    (first ? wanted.model : is_interface ? wanted.interface : wanted.ram) = part;
  }
  return wanted;
}

std::vector<Card> installed_cards_for(const Service& service, const ClusterView& view) {
  const auto accepted = [&](const InstalledCards& cards) { return accepts(service, cards.card); };
  std::vector<char> sought;
  sought.reserve(view.hardware.size());
  for (const Hardware& hardware : view.hardware) {
    sought.push_back(std::ranges::any_of(hardware.cards, accepted) ? 1 : 0);
  }
  std::vector<Card> found;
  auto left = std::ranges::count(sought, 1);
  for (auto node = view.nodes.begin(); left > 0 && node != view.nodes.end(); ++node) {
    if (node->exclusion == Exclusion::Absent || sought[node->hardware] == 0) continue;
    sought[node->hardware] = 0;
    --left;
    for (const InstalledCards& cards : view.hardware[node->hardware].cards) {
      if (accepted(cards)) found.push_back(cards.card);
    }
  }
  return found;
}

// When no such card is known to be installed, the price list says which there may be.
std::vector<Card> listed_cards_for(const Service& service, const Pricing& pricing) {
  std::vector<Card> found = service.cards;
  if (found.empty()) found.emplace_back();
  for (const Card& wanted : service.cards) {
    for (const auto& [key, rate] : pricing.gpu) {
      Card listed = filled_in(wanted, key);
      if (satisfies(listed, wanted)) found.push_back(std::move(listed));
    }
  }
  return found;
}

}  // namespace

std::optional<Decimal> listed_gpu_rate(const Card& card, const Pricing& pricing) {
  // A field that is unknown makes a key with an empty part, which is never listed.
  const std::string with_ram = card.model + "." + card.ram;
  const std::array keys{with_ram + "." + card.interface, with_ram,
                        card.model + "." + card.interface, card.model};
  for (const Rates* rates : {&pricing.agreed_gpu, &pricing.gpu}) {
    for (const std::string& key : keys) {
      if (const auto rate = rates->find(key); rate != rates->end()) return rate->second;
    }
  }
  return std::nullopt;
}

Decimal gpu_rate(const Card& card, const Pricing& pricing) {
  if (const auto listed = listed_gpu_rate(card, pricing)) return *listed;
  Decimal highest{100};
  for (const auto& [key, rate] : pricing.gpu) highest = std::max(highest, rate);
  return highest;
}

Card priced_card(const Service& service, const Hardware& hardware, const Pricing& pricing) {
  const Card* dearest = nullptr;
  for (const InstalledCards& cards : hardware.cards) {
    if (!accepts(service, cards.card)) continue;
    if (dearest == nullptr || gpu_rate(cards.card, pricing) > gpu_rate(*dearest, pricing)) {
      dearest = &cards.card;
    }
  }
  return dearest == nullptr ? Card{} : *dearest;
}

Card held_card(const Service& service, const NodeView& node, const ClusterView& view,
               const Pricing& pricing) {
  const Hardware& hardware = view.hardware[node.hardware];
  if (!node.two_vendors) return priced_card(service, hardware, pricing);
  const bool amd = gpu_pool(count_cards(service, hardware), node).amd;
  Hardware of_vendor = hardware;
  std::erase_if(of_vendor.cards,
                [&](const InstalledCards& cards) { return (cards.card.vendor == kAmd) != amd; });
  return priced_card(service, of_vendor, pricing);
}

Decimal unplaced_gpu_rate(const Service& service, Unplaced which, const ClusterView& view,
                          const Pricing& pricing) {
  std::vector<Card> cards = installed_cards_for(service, view);
  if (cards.empty()) cards = listed_cards_for(service, pricing);
  Decimal chosen = gpu_rate(cards.front(), pricing);
  for (const Card& card : cards) {
    const Decimal rate = gpu_rate(card, pricing);
    chosen = which == Unplaced::Dearest ? std::max(chosen, rate) : std::min(chosen, rate);
  }
  return chosen;
}

}  // namespace bidgate::policy
