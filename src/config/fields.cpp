#include "fields.h"

#include <algorithm>

#include "bidgate/text/strings.h"
#include "table.h"

namespace bidgate::config {
namespace {

// The sections and keys that have one home, and end up elsewhere by a slip of indentation.
std::vector<std::string> homes() {
  std::vector<std::string> paths;
  Whole whole;
  rows(whole, [&](Key key, auto&, auto... traits) {
    const std::string path = key.path();
    if (has(kOneHome, traits...)) paths.push_back(path);
    for (std::size_t dot = 0; (dot = path.find('.', dot + 1)) != std::string::npos;) {
      paths.push_back(path.substr(0, dot));
    }
  });
  return paths;
}

void refuse_if_misplaced(const Field& member) {
  static const std::vector<std::string> kHomes = homes();
  const std::string_view key = member.key();
  if (key.starts_with("price_target_") || key == "keysecret" || key == "bidpricescript") {
    member.fail("is one of the provider's Helm values: convert those with `bidgate config import`");
  }
  const bool is_rate = key == "cpu" || key == "memory" || key == "storage" || key == "gpu";
  if (is_rate && member && member.path() == join_keys("pricing", key)) {
    member.fail("unknown key here; it belongs under pricing.usd_per_month");
  }
  for (const std::string& home : kHomes) {
    const std::size_t dot = home.rfind('.');
    if (std::string_view(home).substr(dot + 1) != key) continue;
    if (dot == std::string::npos) member.fail("unknown key here; it belongs at the top level");
    member.fail("unknown key here; it belongs under " + home.substr(0, dot));
  }
}

}  // namespace

std::string join_keys(std::string_view section, std::string_view key) {
  return std::string(section).append(section.empty() ? "" : ".").append(key);
}

Field field_at(Field map, std::string_view path) {
  for (const std::string_view key : text::split(path, '.')) map = map[key];
  return map;
}

void allow_paths(const Field& map, const std::vector<std::string>& paths) {
  if (!map || paths.empty()) return;
  std::vector<std::string_view> keys;
  std::map<std::string_view, std::vector<std::string>> below;
  for (const std::string_view path : paths) {
    const std::string_view key = path.substr(0, path.find('.'));
    if (below.try_emplace(key).second) keys.push_back(key);
    if (key != path) below[key].emplace_back(path.substr(key.size() + 1));
  }
  for (const Field& member : map.members()) {
    if (!below.contains(member.key())) refuse_if_misplaced(member);
  }
  map.only(keys);
  for (const std::string_view key : keys) allow_paths(map[key], below[key]);
}

bool has_value(const Field& field) {
  if (!field && !field.key().empty()) field.fail("has no value: give it one, or remove the key");
  return static_cast<bool>(field);
}

std::string read_text(const Field& field) {
  if (!field) return {};
  std::string value(text::trim(field.string()));
  if (text::printable(value, kMaxTextBytes) != value) {
    field.fail("has a control or invisible character, or is longer than 4096 bytes");
  }
  return value;
}

}  // namespace bidgate::config
