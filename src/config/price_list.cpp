#include "price_list.h"

#include <fmt/core.h>

#include <array>

#include "bidgate/model/input_error.h"
#include "bidgate/model/order.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kModelLetters = "abcdefghijklmnopqrstuvwxyz0123456789-_";

// Cards' memory is binary whatever its label says, so 80GB is the 80Gi card.
std::string ram_of(std::string_view part) {
  const std::size_t digits = part.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string_view::npos || part.starts_with('0')) return {};
  const std::string_view unit = part.substr(digits);
  if (unit != "gi" && unit != "gib" && unit != "g" && unit != "gb") return {};
  return fmt::format("{}Gi", part.substr(0, digits));
}

}  // namespace

std::string parse_gpu_model(std::string_view text) {
  std::string model = text::lower(text::trim(text));
  if (model == "nvidia" || model == "amd") {
    throw InputError(fmt::format("{} is a vendor: name the model alone, such as a100", model));
  }
  if (model.empty() || model.find_first_not_of(kModelLetters) != std::string::npos) {
    throw InputError(fmt::format(
        "{} is not a GPU model: write it as the nodes' labels do, as in a100 or rtx4090",
        text::in_quotes(text)));
  }
  return model;
}

std::string parse_gpu_price_key(std::string_view text) {
  std::string key = text::lower(text::trim(text));
  if (key == kAnyGpu) return key;
  const std::vector<std::string_view> parts = text::split(key, '.');
  const std::string model = parse_gpu_model(parts.front());
  std::string ram;
  std::string interface;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const std::string_view part = parts[index];
    if (interface.empty() && (part == "pcie" || part == "sxm")) {
      interface = fmt::format(".{}", part);
    } else if (ram.empty() && !ram_of(part).empty()) {
      ram = "." + ram_of(part);
    } else if (part.starts_with("sxm") && part != "sxm") {
      throw InputError("no order names a generation of SXM: write sxm alone");
    } else {
      throw InputError(
          fmt::format("{} is neither one size of ram, such as 80Gi, nor one interface, pcie or sxm",
                      text::in_quotes(part)));
    }
  }
  return model + ram + interface;
}

std::string parse_storage_class(std::string_view text) {
  using Slip = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Slip, 5> kSlips{{{"hdd", "write beta1"},
                                        {"ssd", "write beta2"},
                                        {"nvme", "write beta3"},
                                        {kEphemeralClass, "its price is ephemeral_storage"},
                                        {kRamClass, "those volumes are priced as memory"}}};
  std::string name = text::lower(text::trim(text));
  for (const auto& [slip, advice] : kSlips) {
    if (name == slip)
      throw InputError(fmt::format("is no class of persistent storage: {}", advice));
  }
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != name.npos) {
    throw InputError("is no class of storage: those are default, beta1, beta2 and beta3");
  }
  return name;
}

Decimal parse_rate(std::string_view text) {
  constexpr Decimal kMaxRate{1'000'000};
  text = text::trim(text);
  if (text.starts_with('$')) text.remove_prefix(1);
  if (text.find(',') != std::string_view::npos) {
    throw InputError(text::in_quotes(text) +
                     " has a comma: write decimals with a point, and no thousands separator");
  }
  const Decimal rate = Decimal::parse(text);
  if (rate > kMaxRate) {
    throw InputError(fmt::format("{} is too large: the most is {}", rate.str(), kMaxRate.str()));
  }
  return rate;
}

}  // namespace bidgate::config
