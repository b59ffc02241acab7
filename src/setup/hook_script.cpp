#include "bidgate/setup/hook_script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::setup {
namespace {

constexpr std::string_view kScript =
#include "price_script.sh.inc"
    ;

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kOldScriptStart = " 9<< '";
constexpr std::string_view kOldScriptEnd = "END_OF_FALLBACK";

std::string shell_unquoted(std::string_view quoted) {
  std::string word;
  char open = 0;
  for (std::size_t i = 0; i < quoted.size() && (open != 0 || quoted[i] != ' '); ++i) {
    const char c = quoted[i];
    if (c == open) {
      open = 0;
    } else if (open == 0 && (c == '\'' || c == '"')) {
      open = c;
    } else {
      word += quoted.substr(open == 0 && c == '\\' ? ++i : i, 1);
    }
  }
  return word;
}

// The rest of the first line that starts so.
std::optional<std::string_view> line_after(std::string_view script, const std::string& start) {
  const std::size_t at = script.find('\n' + start);
  if (at == kNowhere) return std::nullopt;
  script.remove_prefix(at + 1 + start.size());
  return script.substr(0, script.find('\n'));
}

void replace_line(std::string& script, const std::string& start, const std::string& text) {
  const std::size_t from = script.find('\n' + start) + 1;
  script.replace(from, script.find('\n', from) - from, text);
}

std::string decoded_or_empty(std::string_view base64) {
  try {
    return text::base64_decode(base64);
  } catch (const InputError&) {
    return {};
  }
}

// As the provider's chart would install it: YAML drops carriage returns, and ends the last line.
std::string as_installed(std::string_view saved) {
  std::string script(text::without_byte_order_mark(saved));
  std::erase(script, '\r');
  script.erase(script.find_last_not_of('\n') + 1);
  return script + '\n';
}

std::string checked_script(std::string_view saved) {
  std::string script = as_installed(saved);
  if (text::trim(script).empty()) throw InputError("the script is empty");
  if (std::ranges::any_of(script,
                          [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; })) {
    throw InputError("this is not a script in plain text");
  }
  if (read_hook(script)) {
    throw InputError("this is bidgate's own hook: give the script that it replaced");
  }
  return script;
}

// What the kernel would run the script with: a program, and at most one argument.
std::string interpreter_of(std::string_view script) {
  if (!script.starts_with("#!")) return "\"$BASH\"";
  const std::string_view line = text::trim(script.substr(2, script.find('\n') - 2));
  const std::size_t gap = line.find_first_of(" \t");
  if (gap == kNowhere) return text::shell_quoted(line);
  return text::shell_quoted(line.substr(0, gap)) + ' ' +
         text::shell_quoted(text::trim(line.substr(gap)));
}

// A comment that gives `exact` back from `usual`: the length that they share, and then the rest.
std::string difference_note(std::string_view name, std::string_view usual, std::string_view exact) {
  if (exact == usual) return {};
  const auto shared = std::ranges::mismatch(exact, usual).in1 - exact.begin();
  return fmt::format("\n# For `bidgate hook remove`, {}: {}+{}", name, shared,
                     text::base64_encode(exact.substr(shared)));
}

std::string with_difference(std::string_view notes, std::string_view name, std::string usual) {
  const auto note = line_after(notes, fmt::format("# For `bidgate hook remove`, {}: ", name));
  if (!note) return usual;
  std::size_t shared = 0;
  std::from_chars(note->data(), note->data() + note->size(), shared);
  return usual.substr(0, shared) + decoded_or_empty(note->substr(note->find('+') + 1));
}

// Bash reads a script as it goes, so text after the last exit costs the usual run nothing.
std::string old_script_section(const OldScript& old, bool falls_back) {
  const std::string script = checked_script(old.text);
  std::string end(kOldScriptEnd);
  while (script.find(end) != kNowhere) end += "_";
  const std::string command =
      falls_back ? fmt::format(
                       "# The daemon cannot be reached, so the old script answers.\n"
                       "exec {} /dev/fd/9 <<< \"${{order%$'\\n'}}\"",
                       interpreter_of(script))
                 : "# The old script never runs. It is kept for `bidgate hook remove`.\n:";
  return fmt::format("{}{}{}'\n{}{}{}{}", command, kOldScriptStart, end, script, end,
                     difference_note("the text", script, old.text),
                     difference_note("the value", text::base64_encode(old.text), old.helm_value));
}

void read_old_script_section(std::string_view script, Hook& hook) {
  const std::size_t at = script.find(fmt::format("{}{}", kOldScriptStart, kOldScriptEnd));
  if (at == kNowhere) return;
  const bool falls_back = script.substr(script.rfind('\n', at) + 1).starts_with("exec ");
  script.remove_prefix(at + kOldScriptStart.size());
  const std::string_view end = script.substr(0, script.find('\''));
  script.remove_prefix(script.find('\n') + 1);
  const std::size_t length = script.find(fmt::format("\n{}\n", end));
  if (length == kNowhere) return;

  const std::string kept(script.substr(0, length + 1));
  const std::string_view notes = script.substr(length);
  std::string exact = with_difference(notes, "the text", kept);
  // Someone may have edited the script since the notes were made.
  if (as_installed(exact) != kept) exact = kept;
  hook.old = old_script(exact, with_difference(notes, "the value", text::base64_encode(exact)));
  hook.falls_back = falls_back;
}

}  // namespace

std::string write_hook(const Hook& hook) {
  std::string script(kScript);
  replace_line(script, "default_url=", "default_url=" + text::shell_quoted(hook.url));
  replace_line(script, "default_token=", "default_token=" + text::shell_quoted(hook.token));
  if (!hook.old) return script;
  const std::string section = old_script_section(*hook.old, hook.falls_back);
  if (!hook.falls_back) return script + section + '\n';
  replace_line(script, "decline \"bidgate is unreachable", section);
  return script;
}

std::optional<Hook> read_hook(std::string_view script) {
  const std::string clean = as_installed(script);
  const auto url = line_after(clean, "default_url=");
  const auto token = line_after(clean, "default_token=");
  if (!url || !token) return std::nullopt;
  Hook hook{shell_unquoted(*url), shell_unquoted(*token)};
  read_old_script_section(clean, hook);
  return hook;
}

std::optional<Hook> hook_in_value(std::string_view helm_value) {
  return read_hook(decoded_or_empty(helm_value));
}

OldScript old_script(std::string text, std::string_view helm_value) {
  const bool same = as_installed(decoded_or_empty(helm_value)) == as_installed(text);
  std::string value = same ? std::string(helm_value) : text::base64_encode(text);
  return {std::move(text), std::move(value)};
}

OldScript read_old_script(const std::string& path) {
  const auto read = [](std::string_view saved) {
    saved = text::without_byte_order_mark(saved);
    // "#!" as `helm get values` shows it.
    return old_script(
        checked_script(saved.starts_with("IyE") ? text::base64_decode(saved) : saved));
  };
  return text::parse_file(path, read, kMaxOldScriptBytes);
}

}  // namespace bidgate::setup
