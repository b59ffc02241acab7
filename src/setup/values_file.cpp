#include "bidgate/setup/values_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>

#include "bidgate/model/input_error.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/value.h"

namespace bidgate::setup {
namespace {

constexpr auto kEnd = std::string_view::npos;

// A file as Helm reads it: of two equal keys, in one document or in several, the last counts.
struct Values {
  std::optional<text::Member> script;
  text::Position first_key;
  std::size_t documents = 0;
  std::string all_else;  // As JSON.
};

Values read_values(std::string_view yaml) {
  Values values;
  text::JsonWriter all_else;
  for (const text::Value& root : text::parse_yaml_documents(yaml, {.keep_duplicate_keys = true})) {
    if (!root.is_map()) throw InputError("this is not a file of Helm values, which is a YAML map");
    ++values.documents;
    for (const text::Member& member : root.members) {
      if (values.first_key.line == 0) values.first_key = member.position;
      if (member.key == kScriptKey) {
        values.script = member;
      } else {
        all_else.key(member.key).tree(member.value);
      }
    }
  }
  values.all_else = all_else.take();
  return values;
}

std::string_view line_end_of(std::string_view yaml) {
  const std::size_t at = yaml.find_first_of("\r\n");
  if (at == kEnd) return "\n";
  return yaml.substr(at, yaml.substr(at).starts_with("\r\n") ? 2 : 1);
}

std::size_t next_line(std::string_view yaml, std::size_t from) {
  const std::size_t end = yaml.find_first_of("\r\n", from);
  return end == kEnd ? yaml.size() : end + line_end_of(yaml.substr(end)).size();
}

std::size_t start_of_line(std::string_view yaml, int line) {
  std::size_t at = yaml.size() - text::without_byte_order_mark(yaml).size();
  while (--line > 0) at = next_line(yaml, at);
  return at;
}

std::string on_one_line(std::string_view base64) {
  std::string digits(base64);
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return digits;
}

// Where the lines from `from` end that are indented by more than `margin`, before the line end.
std::size_t end_of_indented(std::string_view yaml, std::size_t from, std::size_t margin) {
  std::size_t end = from;
  for (std::size_t line = next_line(yaml, from); line < yaml.size(); line = next_line(yaml, line)) {
    const std::string_view words = yaml.substr(line, yaml.find_first_of("\r\n", line) - line);
    if (text::trim(words).empty()) continue;
    if (words.find_first_not_of(' ') <= margin || text::trim(words).starts_with('#')) break;
    end = line + words.size();
  }
  return end;
}

// Quotes, a block's layout and any comment stay as they are.
std::string with_value_replaced(std::string yaml, const text::Member& old, std::string_view value) {
  const auto margin = static_cast<std::size_t>(old.position.column - 1);
  const std::size_t key = yaml.find(kScriptKey, start_of_line(yaml, old.position.line));
  const std::size_t colon = yaml.find(':', key);
  if (colon == kEnd) return yaml;
  std::size_t from = std::min(yaml.find_first_not_of(" \t", colon + 1), yaml.size());
  if (old.value.is_null() && std::string_view("~nN").find(yaml[from]) == kEnd) {
    return yaml.insert(colon + 1, ' ' + on_one_line(value));
  }
  from = std::min(yaml.find_first_not_of(" \t\r\n", from), yaml.size());
  const char first = yaml[from];
  if (first == '"' || first == '\'') {
    return yaml.replace(from + 1, yaml.find(first, from + 1) - from - 1, on_one_line(value));
  }
  const std::size_t end = end_of_indented(yaml, from, margin);
  if (first != '|' && first != '>') {
    const std::size_t last_word = end > from ? end : yaml.find_first_of(" \t\r\n,}", from);
    return yaml.replace(from, last_word - from, on_one_line(value));
  }
  if (end == from) return yaml;
  const std::size_t body = yaml.find_first_not_of(" \r\n", next_line(yaml, from));
  const std::size_t indent = body - yaml.find_last_of("\r\n", body) - 1;
  const std::string between = std::string(line_end_of(yaml)) + std::string(indent, ' ');
  std::string lines;
  for (const std::string_view line : text::split(text::trim(value), '\n')) {
    lines += (lines.empty() ? "" : between) + on_one_line(line);
  }
  return yaml.replace(body, end - body, lines);
}

std::string with_line_at(std::string yaml, std::size_t at, int column, std::string_view value) {
  const std::string line = fmt::format("{}{}: {}{}", std::string(std::max(column, 1) - 1, ' '),
                                       kScriptKey, on_one_line(value), line_end_of(yaml));
  return yaml.insert(at, line);
}

bool changes_only_the_script(const Values& before, std::string_view edited,
                             std::string_view value) {
  try {
    const Values after = read_values(edited);
    return after.documents <= std::max<std::size_t>(before.documents, 1) &&
           after.all_else == before.all_else && after.script &&
           on_one_line(after.script->value.text) == on_one_line(value);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string script_value_in(std::string_view yaml) {
  const Values values = read_values(yaml);
  return values.script ? values.script->value.text : "";
}

std::string with_script_value(std::string_view yaml, std::string_view value) {
  if (yaml.find('\0') != kEnd) throw InputError("it has a NUL byte: save it as UTF-8");
  const Values values = read_values(yaml);
  std::string whole(yaml);
  std::vector<std::string> attempts;
  if (values.script) {
    if (on_one_line(values.script->value.text) == on_one_line(value)) return whole;
    attempts.push_back(with_value_replaced(whole, *values.script, value));
  } else {
    const auto [line, column] = values.first_key;
    const bool ended = yaml.empty() || yaml.ends_with('\n') || yaml.ends_with('\r');
    const std::string head = ended ? whole : whole + std::string(line_end_of(yaml));
    attempts.push_back(with_line_at(head, head.size(), column, value));
    attempts.push_back(with_line_at(whole, start_of_line(yaml, line), column, value));
    const std::string as_json = fmt::format(R"("{}": "{}", )", kScriptKey, on_one_line(value));
    attempts.push_back(std::string(yaml).insert(yaml.find('{') + 1, as_json));
  }
  // YAML has more layouts than those above, so the parser has the last word.
  for (std::string& edited : attempts) {
    if (changes_only_the_script(values, edited, value)) return std::move(edited);
  }
  throw InputError(
      fmt::format("cannot set {0} without changing more: give it a line of its own, as `{0}: \"\"`",
                  kScriptKey));
}

void replace_file(const std::string& path, std::string_view text) {
  std::error_code missing;
  const std::string target = std::filesystem::canonical(path, missing);
  const auto failure = [&](int code) {
    return InputError(fmt::format("cannot write {}: {}", text::printable(path),
                                  std::generic_category().message(code)));
  };
  struct stat old{};
  if (stat(target.c_str(), &old) != 0 || access(target.c_str(), W_OK) != 0) throw failure(errno);
  if (!S_ISREG(old.st_mode)) throw failure(EINVAL);

  std::string draft = target + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) throw failure(errno);
  errno = ENOSPC;  // A short write sets none.
  const bool replaced = write(file, text.data(), text.size()) == std::ssize(text) &&
                        fchown(file, old.st_uid, old.st_gid) == 0 &&
                        fchmod(file, old.st_mode & 07777) == 0 && fsync(file) == 0 &&
                        std::rename(draft.c_str(), target.c_str()) == 0;
  const int cause = errno;
  close(file);
  if (replaced) return;
  unlink(draft.c_str());
  throw failure(cause);
}

}  // namespace bidgate::setup
