#include "bidgate/akash/labels.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>

#include "bidgate/text/strings.h"

namespace bidgate::akash {
namespace {

constexpr std::string_view kGpuPrefix = "akash.network/capabilities.gpu.vendor.";
constexpr std::string_view kStoragePrefix = "akash.network/capabilities.storage.class.";
constexpr std::int64_t kMostCards = 1 << 16;

using Counts = std::map<std::string, std::int64_t>;

struct ModelLabels {
  std::int64_t count = 0;
  Counts by_ram;
  Counts by_interface;
};

std::int64_t count_in(std::string_view value) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error != std::errc() || end != value.data() + value.size()) return 0;
  return std::min(count, kMostCards);
}

// Takes `marker` and all after it off `text`, and returns what was after it.
std::optional<std::string_view> cut(std::string_view& text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view after = text.substr(at + marker.size());
  text = text.substr(0, at);
  return after;
}

// Shares `total` cards among the values of one attribute. Those left over are of an unknown value.
Counts share_out(const Counts& advertised, std::int64_t total) {
  Counts shares;
  for (const auto& [value, count] : advertised) {
    if (total == 0) break;
    total -= shares[value] = std::min(count, total);
  }
  if (total > 0) shares[""] += total;
  return shares;
}

void add_cards(const Card& model, const ModelLabels& labels, std::vector<InstalledCards>& cards) {
  const Counts rams = share_out(labels.by_ram, labels.count);
  Counts interfaces = share_out(labels.by_interface, labels.count);
  // When both vary, the labels do not say which ram goes with which interface.
  if (rams.size() > 1 && interfaces.size() > 1) interfaces = {{"", labels.count}};
  for (const auto& [ram, with_ram] : rams) {
    for (const auto& [interface, with_interface] : interfaces) {
      cards.push_back(
          {{model.vendor, model.model, ram, interface}, std::min(with_ram, with_interface)});
    }
  }
}

}  // namespace

std::optional<std::string_view> value_of(const Labels& labels, std::string_view key) {
  const auto found = std::ranges::find(labels, key, &Label::key);
  if (found == labels.end()) return std::nullopt;
  return found->value;
}

Hardware hardware_of(const Labels& labels) {
  Hardware hardware{.architecture = std::string(value_of(labels, kArchitectureLabel).value_or(""))};
  std::map<Card, ModelLabels> models;
  for (auto [key, value] : labels) {
    const std::int64_t count = count_in(value);
    if (count <= 0) continue;
    if (key.starts_with(kStoragePrefix)) {
      hardware.storage_classes.emplace_back(key.substr(kStoragePrefix.size()));
    } else if (key.starts_with(kGpuPrefix)) {
      key.remove_prefix(kGpuPrefix.size());
      const auto interface = cut(key, ".interface.");
      const auto ram = cut(key, ".ram.");
      const auto name = cut(key, ".model.");
      if (!name || name->empty()) continue;
      ModelLabels& model = models[{text::lower(key), text::lower(*name)}];
      if (ram) model.by_ram[std::string(*ram)] = count;
      if (interface) model.by_interface[text::lower(*interface)] = count;
      if (!ram && !interface) model.count = count;
    }
  }
  for (const auto& [model, found] : models) add_cards(model, found, hardware.cards);
  std::ranges::sort(hardware.cards);
  auto& classes = hardware.storage_classes;
  std::ranges::sort(classes);
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  return hardware;
}

bool is_akash_node(const Labels& labels) {
  return value_of(labels, "akash.network") == "true";
}

bool is_lease_pod(const Labels& labels) {
  return value_of(labels, "akash.network/namespace") || service_of(labels);
}

std::optional<std::string_view> service_of(const Labels& labels) {
  return value_of(labels, kServiceLabel);
}

std::optional<std::string_view> lease_owner(const Labels& labels) {
  const auto owner = value_of(labels, "akash.network/lease.id.owner");
  return owner == "" ? std::nullopt : owner;
}

}  // namespace bidgate::akash
