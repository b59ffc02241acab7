#include "outline.h"

#include <algorithm>
#include <cctype>

#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

constexpr std::string_view kItem = "-";

std::string as_scalar(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/' || c == '%' || c == '-' ||
           c == ':';
  };
  const bool plain = !text.empty() && std::ranges::all_of(text, is_plain) &&
                     (std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') &&
                     !text.ends_with(':') && text::lower(text) != "null";
  // A JSON string is a YAML string too.
  return plain ? std::string(text) : text::JsonWriter().value(text).take();
}

}  // namespace

Outline& Outline::operator[](std::string_view key) {
  const auto found = std::ranges::find(children_, as_scalar(key) + ':', &Outline::key_);
  return found != children_.end() ? *found : add(key);
}

Outline& Outline::at(std::string_view path) {
  Outline* found = this;
  for (const std::string_view key : text::split(path, '.')) found = &(*found)[key];
  return *found;
}

Outline& Outline::add(std::string_view key) {
  children_.emplace_back().key_ = as_scalar(key) + ':';
  return children_.back();
}

Outline& Outline::add_item() {
  children_.emplace_back().key_ = kItem;
  return children_.back();
}

void Outline::set(std::string_view text) {
  scalar_ = as_scalar(text);
}

void Outline::leave_out(const Outline& inherited) {
  if (scalar_ == inherited.scalar_) scalar_.clear();
  for (const Outline& other : inherited.children_) {
    const auto own = std::ranges::find(children_, other.key_, &Outline::key_);
    if (own != children_.end()) own->leave_out(other);
  }
}

std::string Outline::yaml() const {
  std::string out;
  for (const Outline& child : children_) {
    if (!child.scalar_.empty()) {
      out.append(child.key_).append(" ").append(child.scalar_).append("\n");
      continue;
    }
    const std::string body = child.yaml();
    if (body.empty()) continue;
    out += child.key_;
    std::string_view lead = child.key_ == kItem ? " " : "\n  ";
    for (const std::string_view line : text::split(text::trim(body), '\n')) {
      out.append(lead).append(line);
      lead = "\n  ";
    }
    out += '\n';
  }
  return out;
}

}  // namespace bidgate::config
