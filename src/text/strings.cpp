#include "bidgate/text/strings.h"

#include <fmt/core.h>
#include <cctype>

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "utf8.h"

namespace bidgate::text {

std::string printable(std::string_view text, std::size_t max_bytes) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (text.size() <= max_bytes && std::ranges::all_of(text, plain)) return std::string(text);
  std::string out;
  out.reserve(std::min(text.size(), max_bytes));
  while (!text.empty()) {
    if (out.size() >= max_bytes) return out + "...";
    const auto [code, bytes, valid] = first_character(text);
    if (!valid || is_control(code)) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned>(code));
    } else if (is_invisible(code)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      out += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return out;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return '"' + printable(text, kMaxBytes) + '"';
}

std::string shell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string shell_word(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return plain ? std::string(word) : shell_quoted(word);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const Character first = first_character(text);
    if (!first.valid) return false;
    text.remove_prefix(first.bytes);
  }
  return true;
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::string normal_address(std::string_view address) {
  return address.starts_with("AKASH1") ? lower(address) : std::string(address);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string token_in(std::string_view saved, const std::string& complaint, Spaces spaces) {
  const std::string_view token = trim(without_byte_order_mark(saved));
  const char lowest = spaces == Spaces::Allowed ? ' ' : '!';
  if (std::ranges::any_of(token, [&](char c) { return c < lowest || c > '~'; }))
    throw InputError(complaint);
  return std::string(token);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

}  // namespace bidgate::text
