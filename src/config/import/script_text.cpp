#include "script_text.h"

#include <fmt/core.h>

#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"

namespace bidgate::config {
namespace {

// The script that bidgate's hook keeps in a here-document, or nothing.
std::string old_script_in(const std::string& hook) {
  const std::size_t mark = hook.find("'END_OF_FALLBACK");
  if (mark == hook.npos) return {};
  const std::string end = '\n' + hook.substr(mark + 1, hook.find('\'', mark + 1) - mark - 1);
  const std::size_t start = hook.find('\n', mark);
  return start == hook.npos ? "" : hook.substr(start + 1, hook.find(end, start) - start);
}

}  // namespace

std::optional<std::string> script_in(HelmValues& values) {
  constexpr std::string_view kAssumed =
      "The rates below are those that the stock script would charge with these values.";
  const Field field = values[kScriptKey];
  const auto none = [&](std::string_view problem) {
    values.warn(field, fmt::format("{} {}", problem, kAssumed));
    return std::nullopt;
  };
  if (!reaches_script(field)) {
    return none(
        "is not in these values, so the import cannot tell what the provider charges. If the "
        "script is passed with --set, import what `helm get values` prints instead. With no script "
        "at all, the provider prices by bidprice*scale, and every price will change.");
  }
  std::string script;
  try {
    script = text::without_byte_order_mark(text::base64_decode(field.string()));
  } catch (const InputError&) {
    return none("is no script in base64, so the import cannot tell what it charges.");
  }
  std::erase(script, '\r');
  if (script.find("\ndefault_token=") == script.npos) return script;

  constexpr std::string_view kHook =
      "is already bidgate's hook, so the prices in effect are those of bidgate's own config.";
  script = old_script_in(script);
  if (script.empty()) return none(fmt::format("{} It holds no older script to import.", kHook));
  values.warn(field, fmt::format("{} This imports the old script that it holds, and counts that "
                                 "script's own lines.",
                                 kHook));
  return script;
}

}  // namespace bidgate::config
