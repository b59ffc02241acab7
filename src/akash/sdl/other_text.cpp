#include "other_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "bidgate/model/input_error.h"
#include "bidgate/text/guess.h"
#include "bidgate/text/strings.h"

namespace bidgate::akash::sdl {
namespace {

using text::Value;
using Words = std::initializer_list<std::string_view>;

constexpr std::string_view kWhatAnSdlIs =
    "An SDL is YAML with `version`, `services`, `profiles` and `deployment`";
constexpr std::string_view kWebPage = "looks like a web page or XML. Use the raw file";

[[noreturn]] void refuse_as(std::string_view what) {
  throw InputError(fmt::format("not an SDL: it {}. {}", what, kWhatAnSdlIs));
}

bool has_any(const Value& map, Words keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return map.find(key) != nullptr; });
}

bool is_compose_file(const Value& document) {
  const Value* services = document.find("services");
  if (services == nullptr || has_any(document, {"profiles", "deployment"})) return false;
  const Value* version = document.find("version");
  if (version == nullptr || !version->text.starts_with('2')) return true;
  return std::ranges::any_of(services->members, [](const text::Member& service) {
    return has_any(service.value, {"build", "ports", "environment", "volumes", "restart"});
  });
}

// Empty if it may be an SDL with a fault.
std::string_view other_document(const Value& document) {
  if (document.is_list()) return "is a list, or text that starts like one";
  if (document.is_scalar()) {
    const std::string_view words = document.text;
    if (words.starts_with('<')) return kWebPage;
    const bool names_a_file = words.find(' ') == std::string_view::npos &&
                              (words.ends_with(".yaml") || words.ends_with(".yml"));
    return names_a_file || words.starts_with("https://") || words.starts_with("http://")
               ? "is the name or address of a file, and not the file's text"
               : "is plain text";
  }
  if (has_any(document, {"apiVersion", "kind"})) return "looks like a Kubernetes manifest";
  if (std::ranges::any_of(kSections, [&](std::string_view key) {
        return key != "version" && document.find(key) != nullptr;
      })) {
    return "";
  }
  const Value* resources = document.find("resources");
  if (resources != nullptr && resources->is_list() && document.find("price") != nullptr) {
    return "looks like an order, which only POST /v1/check takes, as JSON";
  }
  if (resources != nullptr || has_any(document, {"compute", "placement"})) {
    return "looks like a part of one";
  }
  const bool has_tags = !document.members.empty() && document.members.front().key.starts_with('<');
  return has_tags ? kWebPage : "has none of its sections";
}

// Where a section that is missing may have gone.
std::string whereabouts(std::string_view section, const Value& document) {
  for (const text::Member& member : document.members) {
    if (std::ranges::count(kSections, member.key) == 0) {
      if (text::guess(member.key, kSections) != section) continue;
      return fmt::format(". Is the key on line {} meant as `{}`?", member.position.line, section);
    }
    const auto inner = std::ranges::find(member.value.members, section, &text::Member::key);
    if (inner == member.value.members.end()) continue;
    return fmt::format(". The `{}` on line {} is indented, and so is a part of `{}`", section,
                       inner->position.line, member.key);
  }
  return "";
}

}  // namespace

void require_sections(const Value& document) {
  if (document.is_null()) refuse_as("is empty, or has only comments");
  std::vector<std::string_view> missing;
  for (const std::string_view section : kSections) {
    const Value* value = document.find(section);
    if (value == nullptr || value->is_null()) missing.push_back(section);
  }
  if (missing.empty()) return;
  if (const std::string_view what = other_document(document); !what.empty()) refuse_as(what);
  const bool compose = is_compose_file(document);
  throw InputError(fmt::format("line {}: not an SDL: it {}has no `{}`{}", document.position.line,
                               compose ? "looks like a Docker Compose file, and " : "",
                               fmt::join(missing, "`, `"),
                               compose ? "" : whereabouts(missing.front(), document)));
}

void refuse_other_text(std::string_view text) {
  const std::string_view start = text::trim(text::without_byte_order_mark(text));
  const auto mentions = [&](Words words) {
    return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
  };
  if (start.starts_with('<')) refuse_as(kWebPage);
  if (mentions({"apiVersion:"}) && !mentions({"profiles:"})) {
    refuse_as("looks like a Kubernetes manifest, or a template of one");
  }
  // With a NUL it may be UTF-16, in which no word is found.
  if (text.find('\0') != text.npos || mentions({"profiles:", "profiles\"", "profiles'"})) return;
  if (start.starts_with("FROM ") || mentions({"\nFROM "})) refuse_as("looks like a Dockerfile");
  if (start.starts_with("services:") || mentions({"\nservices:", "\"services\""})) return;
  refuse_as("is not YAML, and has no such sections");
}

}  // namespace bidgate::akash::sdl
