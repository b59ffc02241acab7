#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "bidgate/akash/sdl_lines.h"
#include "bidgate/model/sdl_amounts.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "profile.h"

namespace bidgate::akash {
namespace {

// In quotes unless every YAML reader takes it for the same text.
std::string scalar(std::string_view name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyz0123456789-_.";
  constexpr std::array<std::string_view, 9> kKeywords{"null", "true", "false", "yes", "no",
                                                      "on",   "off",  "y",     "n"};
  const std::string lower = text::lower(name);
  const bool plain = lower.find_first_of(kLetters) == 0 &&
                     lower.find_first_not_of(kPlain) == std::string::npos &&
                     std::ranges::count(kKeywords, lower) == 0;
  return plain ? std::string(name) : text::JsonWriter().value(name).take();
}

// Nothing, if there are no lines.
std::string under(std::string_view key, std::string_view lines) {
  if (lines.empty()) return "";
  std::string block = scalar(key) + ":\n";
  lines.remove_suffix(1);
  for (const std::string_view line : text::split(lines, '\n')) block += fmt::format("  {}\n", line);
  return block;
}

std::string vendor_lines(const std::vector<Card>& cards) {
  std::map<std::string, std::string> by_vendor;
  for (const auto& [vendor, model, ram, interface] : cards) {
    std::string& models = by_vendor[vendor];
    if (model.empty() && ram.empty() && interface.empty() && cards.size() == 1) continue;
    models += "  - model: " + scalar(model.empty() ? "*" : model) + "\n";
    if (!ram.empty()) models += "    ram: " + scalar(ram) + "\n";
    if (!interface.empty()) models += "    interface: " + scalar(interface) + "\n";
  }
  std::string lines;
  for (const auto& [vendor, models] : by_vendor) lines += scalar(vendor) + ":\n" + models;
  return lines;
}

std::string gpu_lines(const Service& replica) {
  if (replica.gpus == 0) return "";
  std::string attributes = under("vendor", vendor_lines(replica.cards));
  if (replica.interconnect_group == sdl::kUnnamedGroup) {
    attributes += "interconnect: []\n";
  } else if (!replica.interconnect_group.empty()) {
    attributes += under("interconnect", "group: " + scalar(replica.interconnect_group) + "\n");
  }
  return fmt::format("units: {}\n", replica.gpus) + under("attributes", attributes);
}

std::string volume_lines(const Volume& volume, const std::string& name) {
  std::string lines = name == "default" ? "- " : "- name: " + scalar(name) + "\n  ";
  lines += "size: " + sdl_size(volume.bytes) + "\n";
  if (volume.storage_class == kEphemeralClass) return lines;
  return lines + fmt::format("  attributes:\n    persistent: {}\n    class: {}\n",
                             volume.persistent(), scalar(volume.storage_class));
}

// Merged services share their count evenly.
std::string count_lines(const std::string& placement, const SdlEntry& entry, std::int64_t count) {
  std::string lines;
  std::int64_t services_left = std::ssize(entry.services);
  for (const std::string& service : entry.services) {
    const std::int64_t share = count / services_left--;
    count -= share;
    lines += under(service, under(placement, fmt::format("profile: {}\ncount: {}\n",
                                                         scalar(entry.profile), share)));
  }
  return lines;
}

std::string removal(const std::string& what, const char* where, const SdlEntry& entry) {
  std::vector<std::string> services(entry.services.size());
  std::ranges::transform(entry.services, services.begin(), scalar);
  return fmt::format("# Also take {} out of `{}` in {}.\n", what, where, fmt::join(services, ", "));
}

}  // namespace

std::string resources_lines(const Draft& draft, std::size_t entry) {
  const Service& replica = draft.order.services[entry];
  std::string cpu = "units: " + sdl_cpus(replica.cpu_millis) + "\n";
  if (!replica.architecture.empty()) {
    cpu += under("attributes", "arch: " + replica.architecture + "\n");
  }
  std::string storage;
  for (std::size_t i = 0; i < replica.volumes.size(); ++i) {
    storage += volume_lines(replica.volumes[i], draft.entries[entry].volumes[i]);
  }
  return under("resources", under("cpu", cpu) +
                                under("memory", "size: " + sdl_size(replica.memory_bytes) + "\n") +
                                under("storage", storage) + under("gpu", gpu_lines(replica)));
}

std::string changed_lines(const SdlGroup& group, const Draft& changed) {
  const Draft& draft = group.draft;
  std::map<std::string, std::size_t> profiles;
  std::string compute, pricing, counts, removals;
  for (std::size_t i = 0; i < draft.entries.size(); ++i) {
    const SdlEntry& was = draft.entries[i];
    const SdlEntry& entry = changed.entries[i];
    const Service& service = changed.order.services[i];
    if (service.count != draft.order.services[i].count) {
      counts += count_lines(group.name, entry, service.count);
    }
    for (auto ip = was.ips.begin() + service.ips; ip != was.ips.end(); ++ip) {
      removals += removal("`ip: " + scalar(*ip) + "`", "expose", was);
    }
    for (const std::string& name : was.volumes) {
      if (std::ranges::count(entry.volumes, name) > 0) continue;
      removals += removal("`" + scalar(name) + "`", "params.storage", was);
    }

    if (!profiles.emplace(entry.profile, i).second) continue;
    if (const std::string lines = resources_lines(changed, i); lines != resources_lines(draft, i)) {
      compute += under(entry.profile, lines);
    }
    if (entry.amount != was.amount || changed.order.denom != draft.order.denom) {
      pricing += under(entry.profile, fmt::format("denom: {}\namount: {}\n",
                                                  scalar(changed.order.denom), entry.amount.str()));
    }
  }
  const std::string placement = under("placement", under(group.name, under("pricing", pricing)));
  return under("profiles", under("compute", compute) + placement) + under("deployment", counts) +
         removals;
}

}  // namespace bidgate::akash
