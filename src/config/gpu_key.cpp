#include "gpu_key.h"

#include <fmt/core.h>

#include "bidgate/model/input_error.h"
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

}  // namespace bidgate::config
