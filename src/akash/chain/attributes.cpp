#include "attributes.h"

#include <algorithm>

#include "bidgate/akash/order_json.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash {

std::string_view value_of(std::span<const Attribute> attributes, std::string_view key) {
  const auto found = std::ranges::find(attributes, key, &Attribute::key);
  return found == attributes.end() ? std::string_view() : found->value;
}

std::optional<Card> card_in_key(std::string_view key) {
  if (key.size() > kMaxNameBytes || !text::is_utf8(key)) return std::nullopt;
  const std::vector<std::string_view> parts = text::split(key, '/');
  if (parts.size() < 4 || parts[0] != "vendor" || parts[2] != "model") return std::nullopt;
  const auto named = [&](std::string_view name) {
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
      if (parts[at] == name && parts[at + 1] != "*") return parts[at + 1];
    }
    return std::string_view();
  };
  return Card{.vendor = text::lower(named("vendor")),
              .model = text::lower(named("model")),
              .ram = std::string(named("ram")),
              .interface = text::lower(named("interface"))};
}

AttributeIndex::AttributeIndex(std::span<const Attribute> attributes) {
  for (const auto& [key, value] : attributes) {
    rows_.emplace_back(value, std::ranges::count(key, '/'), key);
  }
  std::ranges::sort(rows_);
}

bool AttributeIndex::has(const Attribute& wanted) const {
  const bool open = wanted.key.ends_with('*');
  const std::string_view start(wanted.key.data(), wanted.key.size() - (open ? 1 : 0));
  const Row sought{wanted.value, std::ranges::count(start, '/'), start};
  const auto found = std::ranges::lower_bound(rows_, sought);
  if (found == rows_.end()) return false;
  const auto& [value, depth, key] = *found;
  return Row{value, depth, open ? key.substr(0, start.size()) : key} == sought;
}

const Attribute* AttributeIndex::first_missing(std::span<const Attribute> wanted) const {
  const auto missing = std::ranges::find_if(wanted, [&](const auto& one) { return !has(one); });
  return missing == wanted.end() ? nullptr : &*missing;
}

}  // namespace bidgate::akash
