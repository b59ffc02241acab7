#include "bidgate/model/constraints.h"

#include <algorithm>
#include <charconv>

#include "bidgate/model/checksum.h"

namespace bidgate {
namespace {

constexpr LabelValue kTextBit = LabelValue{1} << 31;

}  // namespace

bool Requirement::met_by(std::optional<LabelValue> value) const {
  using enum Operator;
  const bool listed = value && std::ranges::count(values, *value) > 0;
  const bool numbers = value && values.size() == 1 && (*value | values.front()) < kTextBit;
  switch (how) {
    case In:
      return listed;
    case NotIn:
      return !listed;
    case Exists:
      return value.has_value();
    case DoesNotExist:
      return !value;
    case Gt:
      return numbers && *value > values.front();
    case Lt:
      break;
  }
  return numbers && *value < values.front();
}

LabelValue label_value(std::string_view text) {
  LabelValue number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool plain = error == std::errc() && end == text.data() + text.size() &&
                     number < kTextBit && (text.size() == 1 || text.front() != '0');
  return plain ? number : checksum(text) | kTextBit;
}

std::optional<LabelValue> value_on(std::string_view node, const NodeLabels& labels,
                                   std::uint32_t key) {
  static const std::uint32_t kHostname = checksum(kHostnameLabel);
  static const std::uint32_t kName = checksum(kNameField);
  const auto label = std::ranges::lower_bound(labels, key, {}, &NodeLabel::key);
  if (label != labels.end() && label->key == key) return label->value;
  return key == kHostname || key == kName ? std::optional(label_value(node)) : std::nullopt;
}

bool Constraints::selects(std::string_view node, const NodeLabels& labels) const {
  return std::ranges::any_of(node_terms, [&](const std::vector<Requirement>& term) {
    return std::ranges::all_of(term, [&](const Requirement& requirement) {
      return requirement.met_by(value_on(node, labels, requirement.key));
    });
  });
}

}  // namespace bidgate
