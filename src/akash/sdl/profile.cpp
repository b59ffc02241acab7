#include "profile.h"

#include <fmt/core.h>

#include <array>

#include "bidgate/akash/order_json.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"
#include "units.h"

namespace bidgate::akash::sdl {
namespace {

using text::Field;

std::string bounded(std::string_view name, const Field& at) {
  if (name.size() > kMaxNameBytes) {
    at.fail(fmt::format("a name has at most {} characters", kMaxNameBytes));
  }
  if (!text::is_utf8(name)) at.fail("has a character that is not UTF-8");
  return std::string(name);
}

// The Go converter drops such keys in silence, so `gpus:` gets a lease with no GPU.
void note_unknown_keys(const Field& map, std::initializer_list<std::string_view> known,
                       Notes& notes) {
  for (const Field& member : map.members()) {
    if (std::find(known.begin(), known.end(), member.key()) != known.end()) continue;
    notes.add(member, fmt::format("{} has no effect here: {}", text::in_quotes(member.key()),
                                  text::hint(member.key(), {known.begin(), known.size()})));
  }
}

void note_missing_unit(const Field& size, Notes& notes) {
  const bool bare = size.string().find_first_not_of("0123456789.") == std::string::npos;
  if (!bare || size.parse(parse_size) >= kMebibyte) return;
  notes.add(size, fmt::format("a size with no unit is in bytes: did you mean {0}Mi or {0}Gi?",
                              size.string()));
}

std::int64_t read_size(const Field& size, Notes& notes) {
  const std::int64_t bytes = size.parse(parse_size);
  if (only_looks_binary(size.string())) {
    notes.add(size, fmt::format("Akash reads {} as decimal, which is {}",
                                text::in_quotes(size.string()), format_bytes(bytes)));
  }
  note_missing_unit(size, notes);
  return bytes;
}

Card read_card(const std::string& vendor, const Field& item, Notes& notes) {
  note_unknown_keys(item, {"model", "ram", "interface"}, notes);
  const std::string model = name_in(item["model"]);
  Card card{vendor, model == "*" ? "" : model};
  if (model != text::lower(model)) {
    notes.add(item["model"], fmt::format("providers match a model by its exact spelling: write {}",
                                         text::in_quotes(text::lower(model))));
  }
  if (const Field ram = item["ram"]) {
    card.ram = bounded(ram.parse(parse_gpu_ram), ram);
    note_missing_unit(ram, notes);
  }
  if (const Field interface = item["interface"]) {
    card.interface = interface.one_of({"pcie", "sxm"}) == 0 ? "pcie" : "sxm";
  }
  return card;
}

std::vector<Card> read_cards(const Field& vendors, Notes& notes) {
  if (!vendors) vendors.fail("is missing: Akash needs a vendor, such as `nvidia:`, for GPUs");
  std::vector<Card> cards;
  for (const Field& models : vendors.members()) {
    const std::string vendor = text::lower(key_of(models));
    if (vendor != "nvidia") {
      notes.add(models, fmt::format("checked as {} GPUs, but Akash's converters know only nvidia: "
                                    "one refuses another vendor, and one asks for nvidia instead",
                                    text::in_quotes(vendor)));
    }
    const std::vector<Field> items = models.items();
    if (cards.size() + std::max<std::size_t>(items.size(), 1) > kMaxCards) {
      vendors.fail(fmt::format("has more than {} models", kMaxCards));
    }
    if (items.empty()) cards.push_back({vendor});
    for (const Field& item : items) cards.push_back(read_card(vendor, item, notes));
  }
  if (cards.empty()) cards.push_back({"nvidia"});
  std::sort(cards.begin(), cards.end());
  cards.erase(std::unique(cards.begin(), cards.end()), cards.end());
  return cards;
}

void read_gpus(const Field& gpu, Service& replica, Notes& notes) {
  gpu.only({"units", "attributes"});
  if (const Field units = gpu["units"]) replica.gpus = units.parse(parse_whole);
  const Field attributes = gpu["attributes"];
  if (replica.gpus > 0) {
    replica.cards = read_cards(attributes.only({"vendor"})["vendor"], notes);
  } else if (attributes) {
    attributes.fail("Akash refuses GPU attributes unless `units` is at least 1");
  }
}

std::string read_storage_class(const Field& attributes) {
  attributes.only({"persistent", "class"});
  const bool persistent = attributes["persistent"] && attributes["persistent"].boolean();
  std::string name = attributes["class"] ? name_in(attributes["class"]) : "";
  if (name.empty()) return persistent ? "default" : std::string(kEphemeralClass);
  if (Volume{name}.persistent() != persistent) {
    attributes.fail(fmt::format("the class {} needs `persistent: {}`", text::in_quotes(name),
                                persistent ? "false" : "true"));
  }
  return name;
}

void read_volumes(const Field& storage, Profile& profile, Notes& notes) {
  const std::vector<Field> items =
      storage.value().is_list() ? storage.items() : std::vector<Field>{storage};
  if (items.size() > kMaxVolumes) {
    storage.fail(fmt::format("has more than {} volumes", kMaxVolumes));
  }
  for (const Field& item : items) {
    note_unknown_keys(item, {"name", "size", "attributes"}, notes);
    profile.volume_names.push_back(item["name"] ? name_in(item["name"]) : "default");
    profile.replica.volumes.push_back(
        {read_storage_class(item["attributes"]), read_size(item["size"], notes)});
  }
}

}  // namespace

Profile read_profile(const Field& profile, Notes& notes) {
  const Field resources = profile["resources"];
  Profile result;
  result.replica.cpu_millis = resources["cpu"]["units"].parse(parse_cpu_millis);
  result.replica.memory_bytes = read_size(resources["memory"]["size"], notes);
  read_gpus(resources["gpu"], result.replica, notes);
  read_volumes(resources["storage"], result, notes);
  note_unknown_keys(profile, {"resources"}, notes);
  note_unknown_keys(resources, {"cpu", "memory", "gpu", "storage"}, notes);
  return result;
}

std::string name_in(const Field& scalar) {
  return bounded(scalar.string(), scalar);
}

std::string key_of(const Field& member) {
  return bounded(member.key(), member);
}

}  // namespace bidgate::akash::sdl
