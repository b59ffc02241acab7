#include "profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "bidgate/akash/order_json.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash::sdl {
namespace {

using text::Field;

// An SDL's amounts are neither Kubernetes' quantities nor the config's. A spelling counts if either
// of Akash's converters takes it.
struct Spelling {
  std::string_view number;
  std::string unit;  // In lower case.
};

Spelling split_unit(std::string_view spelt) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  const std::string lower = text::lower(spelt);
  const std::size_t end = lower.find_last_not_of(kLetters) + 1;
  return {spelt.substr(0, end), lower.substr(end)};
}

[[noreturn]] void refuse(std::string_view spelt, std::string_view expected) {
  throw InputError(fmt::format("must be {}, not {}", expected, text::in_quotes(spelt)));
}

Decimal number_of(std::string_view number, std::string_view spelt, std::string_view expected) {
  if (number != text::trim(number)) refuse(spelt, "written with no space");
  try {
    return Decimal::parse(number);
  } catch (const InputError&) {
    refuse(spelt, expected);
  }
}

// Rounded down, as the Go converter does.
std::int64_t times(Decimal number, Int128 unit, std::string_view spelt) {
  if (number.attos() > Int128{kMaxAmount} * Decimal::kOne / unit) {
    throw InputError(text::in_quotes(spelt) + " is more than any machine has");
  }
  return static_cast<std::int64_t>(number.attos() * unit / Decimal::kOne);
}

bool is_binary(std::string_view unit) {
  return unit.size() == 2 && unit[1] == 'i';
}

// "0.5", "500m" or "2".
std::int64_t parse_cpu_millis(std::string_view text) {
  // The TypeScript converter reads any unit but "m" as whole CPUs.
  const auto [number, unit] = split_unit(text);
  return times(number_of(number, text, "a number of CPUs such as 2, 0.5 or 500m"),
               unit == "m" ? 1 : kMillisPerCpu, text);
}

// "Ki" to "Ei", in any case, are binary. Any other unit is decimal, and none means bytes.
std::int64_t parse_size(std::string_view text) {
  constexpr std::string_view kExpected = "a size such as 512Mi or 4Gi";
  constexpr std::string_view kPrefixes = "bkmgtpe";
  const auto [number, unit] = split_unit(text);
  const std::size_t power = unit.empty() ? 0 : kPrefixes.find(unit.front());
  if (power == std::string_view::npos) refuse(text, kExpected);
  Int128 bytes = 1;
  for (std::size_t i = 0; i < power; ++i) bytes *= is_binary(unit) ? 1024 : 1000;
  return times(number_of(number, text, kExpected), bytes, text);
}

// Whether the unit is one like "GiB", which looks binary and is not.
bool only_looks_binary(std::string_view size) {
  const std::string unit = split_unit(size).unit;
  return unit.size() > 2 && unit[1] == 'i';
}

// A card's memory as the nodes' labels spell it: "80Gi".
std::string parse_gpu_ram(std::string_view text) {
  const std::int64_t bytes = parse_size(text);
  // Only the TypeScript converter takes "80GB", and it passes that on, to match no card.
  const std::string unit = split_unit(text).unit;
  if (!unit.empty() && !is_binary(unit)) return std::string(text);
  return fmt::format("{}Gi", bytes / kGibibyte);
}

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

void read_cpu(const Field& cpu, Service& replica, Notes& notes) {
  replica.cpu_millis = cpu["units"].parse(parse_cpu_millis);
  if (cpu["arch"]) cpu["arch"].fail("belongs under `attributes`");
  note_unknown_keys(cpu, {"units", "attributes"}, notes);
  if (const Field arch = cpu["attributes"].only({"arch"})["arch"]) {
    replica.architecture = read_architecture(arch);
  }
}

std::string read_interconnect(const Field& interconnect, Notes& notes) {
  const text::Value& value = interconnect.value();
  if (value.is_list() && value.items.empty()) return std::string(kUnnamedGroup);
  if (!value.is_map()) {
    interconnect.fail(fmt::format("must be `[]` or `{{group: NAME}}`, not {}",
                                  value.is_list()   ? "a list with items"
                                  : value.is_null() ? "blank"
                                                    : text::in_quotes(value.text)));
  }
  note_unknown_keys(interconnect, {"group"}, notes);
  std::string group = read_interconnect_group(interconnect["group"]);
  if (group == kUnnamedGroup) {
    interconnect["group"].fail(
        "\"auto\" is reserved: pick another name, or write `interconnect: []`");
  }
  return group;
}

void read_gpus(const Field& gpu, Service& replica, Notes& notes) {
  gpu.only({"units", "attributes"});
  if (const Field units = gpu["units"]) replica.gpus = units.parse(parse_whole);
  const Field attributes = gpu["attributes"];
  // A blank one counts too, since Akash refuses it.
  if (attributes.value().find("interconnect") != nullptr) {
    const Field interconnect = attributes["interconnect"];
    if (replica.gpus == 0) interconnect.fail("needs a GPU: `units` must be at least 1");
    replica.interconnect_group = read_interconnect(interconnect, notes);
  }
  if (replica.gpus > 0) {
    replica.cards = read_cards(attributes.only({"vendor", "interconnect"})["vendor"], notes);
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
  read_cpu(resources["cpu"], result.replica, notes);
  result.replica.memory_bytes = read_size(resources["memory"]["size"], notes);
  read_gpus(resources["gpu"], result.replica, notes);
  read_volumes(resources["storage"], result, notes);
  note_unknown_keys(profile, {"resources"}, notes);
  note_unknown_keys(resources, {"cpu", "memory", "gpu", "storage"}, notes);
  return result;
}

std::int64_t parse_whole(std::string_view text) {
  const std::string expected = fmt::format("a whole number up to {}", kMaxReplicas);
  const Decimal number = number_of(text, text, expected);
  if (number.attos() % Decimal::kOne != 0 || number > Decimal{kMaxReplicas}) refuse(text, expected);
  return times(number, 1, text);
}

std::string name_in(const Field& scalar) {
  return bounded(scalar.string(), scalar);
}

std::string key_of(const Field& member) {
  return bounded(member.key(), member);
}

}  // namespace bidgate::akash::sdl
