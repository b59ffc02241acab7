#include "open_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "bidgate/text/strings.h"
#include "tree_builder.h"

namespace bidgate::text {

OpenKeys::OpenKeys() {
  constexpr std::size_t kUsualKeys = 32;
  keys_.reserve(kUsualKeys);
  texts_.reserve(kUsualKeys * 16);
}

void OpenKeys::add(std::string_view key, int line) {
  keys_.push_back(
      {static_cast<std::uint32_t>(texts_.size()), static_cast<std::uint32_t>(key.size()), line});
  texts_.append(key) += ' ';
}

void OpenKeys::refuse_duplicates(std::size_t first) {
  const std::span keys = std::span(keys_).subspan(first);
  std::sort(keys.begin(), keys.end(), [this](const Key& a, const Key& b) {
    if (a.size != b.size) return a.size < b.size;
    const int order = text_of(a).compare(text_of(b));
    return order != 0 ? order < 0 : a.offset < b.offset;
  });
  std::size_t again = 0;  // The repeat that was written first.
  for (std::size_t at = 1; at < keys.size(); ++at) {
    if (text_of(keys[at]) != text_of(keys[at - 1])) continue;
    if (again == 0 || keys[at].offset < keys[again].offset) again = at;
  }
  if (again == 0) return;
  fail_at({keys[again].line}, fmt::format("duplicate key {}: it is already set on line {}",
                                          in_quotes(text_of(keys[again])), keys[again - 1].line));
}

std::unordered_set<std::string> OpenKeys::from(std::size_t first) const {
  std::unordered_set<std::string> texts;
  for (const Key& key : std::span(keys_).subspan(first)) texts.emplace(text_of(key));
  return texts;
}

void OpenKeys::forget(std::size_t first) {
  std::size_t bytes = 0;
  for (const Key& key : std::span(keys_).subspan(first)) bytes += key.size + 1;
  texts_.erase(texts_.size() - bytes);
  keys_.resize(first);
}

}  // namespace bidgate::text
