#include "helm_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

using Keys = std::span<const std::string_view>;

constexpr std::size_t kMaxWarnings = 200;

bool has(Keys keys, std::string_view key) {
  return std::ranges::find(keys, key) != keys.end();
}

const text::Member* find_nested(const text::Value& value, Keys keys) {
  for (const text::Member& member : value.members) {
    if (has(keys, member.key)) return &member;
    if (const text::Member* found = find_nested(member.value, keys)) return found;
  }
  for (const text::Value& item : value.items) {
    if (const text::Member* found = find_nested(item, keys)) return found;
  }
  return nullptr;
}

void refuse_other_files(const text::Value& root, Keys keys) {
  constexpr std::array<std::string_view, 6> kOfAnyProvider{"from",   "key",     "keysecret",
                                                           "domain", "chainid", "attributes"};
  for (const text::Member& member : root.members) {
    if (has(keys, member.key) || has(kOfAnyProvider, member.key)) return;
  }
  if (const text::Member* nested = find_nested(root, keys)) {
    throw InputError(fmt::format("line {}: {} is indented: pass the provider chart's values alone",
                                 nested->position.line, nested->key));
  }
  throw InputError(
      "these are not the Helm values of an Akash provider: there is no from, domain or "
      "price_target_cpu. Pass provider.yaml, or what `helm get values` prints");
}

}  // namespace

HelmValues::HelmValues(std::string_view yaml, Keys keys) : root_{.kind = text::Value::Kind::Map} {
  // The heading that `helm get values` prints is, to YAML, one more key.
  for (text::Value& document : text::parse_yaml_documents(yaml, {.keep_duplicate_keys = true})) {
    std::ranges::move(document.members, std::back_inserter(root_.members));
  }
  // The first of a name is the one that a Field finds.
  std::ranges::reverse(root_.members);
  refuse_other_files(root_, keys);

  const std::vector<Field> members = Field(root_).members();
  std::for_each(members.rbegin(), members.rend(),
                [&](const Field& member) { warn_if_lost(member, keys); });
}

void HelmValues::warn_if_lost(const Field& member, Keys keys) {
  // A short key, such as "storage", is part of a longer one by chance.
  constexpr std::size_t kShortestSlip = 9;
  constexpr std::array<std::string_view, 3> kLookAlikesOfTheChart{
      "bid_price_cpu", "bid_price_memory", "bid_price_storage"};
  const std::string_view key = member.key();
  if (warnings_.size() >= kMaxWarnings) return;
  if (has(keys, key)) {
    if (const Field last = (*this)[key]; &last.value() != &member.value()) {
      warn(member,
           fmt::format("is set again on line {}, which is the one that counts.", last.line()));
    }
  } else if (const text::Member* nested = find_nested(member.value(), keys)) {
    warnings_.push_back(
        fmt::format("line {}: {}: is indented, so the chart ignores it, as did this import.",
                    nested->position.line, nested->key));
  } else if (key.size() >= kShortestSlip && !key.ends_with("scale") &&
             !has(kLookAlikesOfTheChart, key)) {
    if (const auto meant = text::guess(key, keys)) {
      warn(member,
           fmt::format("the chart ignores this key, as did this import. Did you mean {}?", *meant));
    }
  }
}

void HelmValues::warn(const Field& field, std::string_view problem) {
  const std::string line = field.line() > 0 ? fmt::format("line {}: ", field.line()) : "";
  warnings_.push_back(text::printable(fmt::format("{}{}: {}", line, field.path(), problem)));
}

bool reaches_script(const Field& field) {
  const text::Value& value = field.value();
  if (value.kind == text::Value::Kind::Bool) return field.boolean();
  if (value.kind == text::Value::Kind::Number) {
    const std::string_view digits =
        std::string_view(value.text).substr(0, value.text.find_first_of("eE"));
    return digits.find_first_of("123456789") != std::string_view::npos;
  }
  return !value.text.empty() || !value.items.empty() || !value.members.empty();
}

bool stands_for_no_price(std::string_view text) {
  return text == "None" || text == "null" || text == "undefined";
}

std::string_view digits_only(std::string_view text) {
  if (text.find_first_not_of("0123456789.,$eE+- ") == std::string_view::npos) return text;
  throw InputError("is not a number");
}

}  // namespace bidgate::config
