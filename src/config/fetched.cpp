#include "bidgate/config/fetched.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/value.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kAddressPrefix = "akash1";

bool is_word_letter(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '-';
}

// Removes the next word, and whatever stands before it, from the line. Empty at its end.
std::string take_word(std::string_view& line) {
  const auto* start = std::find_if(line.begin(), line.end(), is_word_letter);
  const auto* end = std::find_if_not(start, line.end(), is_word_letter);
  line = {end, line.end()};
  return text::lower({start, end});
}

bool is_address(std::string_view word) {
  return word.size() > kAddressPrefix.size() && word.starts_with(kAddressPrefix);
}

const text::Value* step_into(const text::Value& value, std::string_view step) {
  if (value.is_list()) {
    std::size_t index = value.items.size();
    const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
    const bool found = end == step.data() + step.size() && index < value.items.size();
    return found ? &value.items[index] : nullptr;
  }
  std::string key(step);
  for (std::size_t at = 0; (at = key.find('~', at)) != std::string::npos; ++at) {
    key.replace(at, 2, key[at + 1] == '1' ? "/" : "~");
  }
  return value.find(key);
}

// Unlike an error, which may well quote an address.
bool lists_an_address(const text::Value& value) {
  const auto is_entry = [](const text::Value& item) {
    std::string_view rest = item.text;
    return is_address(take_word(rest)) && rest.empty() && item.text.starts_with(kAddressPrefix);
  };
  return std::ranges::any_of(value.items, is_entry) ||
         std::ranges::any_of(value.members, lists_an_address, &text::Member::value);
}

bool is_json_with_a_list(std::string_view text) {
  try {
    return lists_an_address(text::parse_json(text, {.max_bytes = kMaxListBytes}));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

policy::Addresses parse_address_list(std::string_view text) {
  text = text::trim(text::without_byte_order_mark(text));
  if (text.starts_with('<') || (text.starts_with('{') && !is_json_with_a_list(text))) {
    throw InputError(
        "it is no list of addresses, but a web page, or a JSON object that lists none");
  }
  policy::Addresses addresses;
  bool only_comments = true;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = text::trim(line.substr(0, line.find('#')));
    only_comments = only_comments && line.empty();
    while (!line.empty()) {
      if (std::string word = take_word(line); is_address(word)) addresses.insert(std::move(word));
    }
  }
  if (addresses.empty() && !only_comments) {
    throw InputError("it is no list of addresses: no word in it starts with akash1");
  }
  return addresses;
}

Decimal parse_feed(std::string_view json, std::string_view pointer) {
  const text::Value root = text::parse_json(json, {.max_bytes = kMaxFeedBytes});
  const text::Value* value = &root;
  const std::vector<std::string_view> steps = text::split(pointer, '/');
  for (std::size_t index = 1; value != nullptr && index < steps.size(); ++index) {
    value = step_into(*value, steps[index]);
  }
  if (value == nullptr || !value->is_scalar()) {
    throw InputError(fmt::format("it has no price at {}", text::in_quotes(pointer)));
  }
  try {
    return parse_akt_usd(value->text);
  } catch (const InputError&) {
    throw InputError(
        fmt::format("its {} is not a price above 0 and up to 1000000", text::in_quotes(pointer)));
  }
}

Decimal parse_akt_usd(std::string_view text) {
  const Decimal usd = Decimal::parse(text::trim(text));
  if (usd.is_zero() || usd > Decimal(1'000'000)) {
    throw InputError("must be above 0 and at most 1000000");
  }
  return usd;
}

}  // namespace bidgate::config
