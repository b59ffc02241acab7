#include "variables.h"

#include <algorithm>
#include <cctype>
#include <span>

namespace bidgate::config {
namespace {

// So that A=$A$A, line after line, stays small.
constexpr std::size_t kMaxValueBytes = std::size_t{8} << 10;
constexpr std::size_t kMaxSteps = 64;

std::string_view name_at_start_of(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, in_name));
  return name.empty() || std::isdigit(name.front()) != 0 ? "" : name;
}

// `: "${A:=1}"`
std::optional<Assignment> assigned_default(std::string_view word) {
  const std::string_view bare = word.substr(word.starts_with('"') ? 1 : 0);
  if (!bare.starts_with("${")) return std::nullopt;
  const std::string_view name = name_at_start_of(bare.substr(2));
  if (name.empty() || !bare.substr(2 + name.size()).starts_with(":=")) return std::nullopt;
  return Assignment{name, word};
}

}  // namespace

std::vector<Assignment> assignments_in(const ShellCommand& command) {
  std::span<const std::string_view> words = command.words;
  const std::string_view first = words.front();
  if (words.size() == 6 && words[1] == "read" && words[3] == kGpuListVariable) {
    const bool at_commas = first == "IFS=','" || first == "IFS=," || first == "IFS=\",\"";
    if (at_commas && words[4] == "<<<") return {{kGpuListVariable, words[5]}};
  }
  if (first == ":" && words.size() == 2) {
    if (const auto assignment = assigned_default(words[1])) return {*assignment};
  }

  bool readonly = first == "readonly";
  const bool declares = readonly || first == "export" || first == "declare" || first == "unset";
  if (declares) words = words.subspan(1);
  std::vector<Assignment> assignments;
  for (const std::string_view word : words) {
    const std::string_view name = name_at_start_of(word);
    const std::string_view rest = word.substr(name.size());
    if (declares && word.starts_with('-') && word.find_first_not_of("-grx") == word.npos) {
      readonly = readonly || word.find('r') != word.npos;
    } else if (!name.empty() && (rest.starts_with('=') || rest.starts_with("+="))) {
      assignments.push_back({name, rest.substr(rest.find('=') + 1), readonly, rest[0] == '+'});
    } else if (declares && !name.empty() && rest.empty()) {
      assignments.push_back({name, "", readonly, first != "unset"});
    } else {
      return {};
    }
  }
  return assignments;
}

std::vector<std::string_view> variables_used_by(const ShellCommand& command) {
  std::vector<std::string_view> names;
  for (std::string_view word : command.words) {
    for (std::size_t at = 0; (at = word.find('$')) != word.npos;) {
      word.remove_prefix(at + 1);
      names.push_back(name_at_start_of(word.substr(word.starts_with('{') ? 1 : 0)));
    }
  }
  return names;
}

void Variables::set_in_environment(std::string_view name, std::string text) {
  values_[std::string(name)] = ShellValue{std::move(text)};
}

void Variables::assign(const Assignment& assignment, int line) {
  if (readonly_.contains(assignment.name)) return;
  if (assignment.makes_readonly) readonly_.emplace(assignment.name);
  std::optional<ShellValue> value = assignment.appends ? (*this)[assignment.name] : ShellValue{};
  if (value && !expand(assignment.word, line, *value)) value.reset();
  if (value) {
    value->via.emplace(line, assignment.name);
    if (value->line == 0) value->line = line;
  }
  values_[std::string(assignment.name)] = std::move(value);
}

std::optional<ShellValue> Variables::operator[](std::string_view name) const {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  // The chart sets no variable of the admin's choosing, so only the provider's own are unknown.
  if (name.empty() || name.starts_with("AKASH_") || name == "RANDOM") return std::nullopt;
  return ShellValue{};
}

bool Variables::expand(std::string_view word, int line, ShellValue& into) const {
  char quote = 0;
  while (!word.empty() && into.text.size() <= kMaxValueBytes) {
    const char c = word.front();
    word.remove_prefix(1);
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (quote != '\'' && c == '$') {
      if (!expand_parameter(word, line, into)) return false;
    } else if (quote != '\'' && c == '\\' && word.starts_with('\n')) {
      word.remove_prefix(1);
    } else if (quote != '\'' && (c == '\\' || c == '`' || c == '(' || c == '<' || c == '>')) {
      return false;
    } else {
      into.text += c;
      into.line = line;
    }
  }
  return quote == 0 && into.text.size() <= kMaxValueBytes && into.via.size() <= kMaxSteps;
}

// Takes A, {A} or {A:-default} from the word.
bool Variables::expand_parameter(std::string_view& word, int line, ShellValue& into) const {
  const bool braced = word.starts_with('{');
  const std::string_view name = name_at_start_of(word.substr(braced ? 1 : 0));
  const std::optional<ShellValue> value = (*this)[name];
  const std::size_t end = braced ? word.find('}') : name.size();
  if (!value || end == word.npos) return false;
  const std::string_view rest = braced ? word.substr(1, end - 1).substr(name.size()) : "";
  word.remove_prefix(braced ? end + 1 : end);

  into.text += value->text;
  into.via.insert(value->via.begin(), value->via.end());
  if (!value->text.empty()) into.line = value->line;
  if (rest.empty()) return true;
  if (!(rest.starts_with(":-") || rest.starts_with(":=")) || rest.find('{') != rest.npos) {
    return false;
  }
  return !value->text.empty() || expand(rest.substr(2), line, into);
}

}  // namespace bidgate::config
