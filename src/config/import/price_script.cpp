#include "price_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "bidgate/text/strings.h"
#include "variables.h"

namespace bidgate::config {
namespace {

// Ten times the stock script.
constexpr std::size_t kMaxScriptLines = 2000;
constexpr std::size_t kMaxScriptBytes = std::size_t{128} << 10;

// What the chart calls a Helm value in the script's environment.
std::string variable_of(std::string_view key) {
  std::string name(key);
  std::ranges::transform(name, name.begin(), [](char c) { return std::toupper(c); });
  return name;
}

bool names_a_setting(std::string_view name) {
  return name.starts_with("TARGET_") || name.starts_with("PRICE_TARGET_") ||
         name == "WHITELIST_URL" || name == kGpuListVariable || name == kBlocksAMonth ||
         name == kFixedAktPrice;
}

bool is_plain_number(std::string_view text) {
  return text.size() < 19 && text.find_first_not_of("0123456789.") == text.npos &&
         text.find_first_of("0123456789") != text.npos && text.find('.') == text.rfind('.');
}

bool is_count(std::string_view text) {
  return is_plain_number(text) && text.size() < 10 && text[0] != '0' && text.find('.') == text.npos;
}

// "line 3", or "lines 3-5, 9". Blank lines and comments do not end a run.
std::string lines_named(const std::set<int>& numbers, const std::vector<CodeLine>& script) {
  const auto named = [&](const CodeLine& line) { return numbers.contains(line.number); };
  std::vector<std::string> runs;
  for (auto first = std::ranges::find_if(script, named); first != script.end();) {
    const auto end = std::find_if_not(first, script.end(), named);
    runs.push_back(std::to_string(first->number));
    if (end - first > 1) runs.back() += fmt::format("-{}", std::prev(end)->number);
    first = std::find_if(end, script.end(), named);
  }
  return fmt::format("line{} {}", numbers.size() > 1 ? "s" : "", fmt::join(runs, ", "));
}

// Follows the script's assignments to where it uses each variable.
class ScriptReader {
 public:
  ScriptReader(HelmValues& values, std::string_view text, const StockHistory& history)
      : values_(values), lines_(code_lines(text)) {
    for (const std::string_view key : kRateKeys) pass_on(key);
    pass_on(kGpuMappingsKey);
    pass_on(kAllowListKey);
    if (lines_.size() > kMaxScriptLines || text.size() > kMaxScriptBytes) return;
    stock_ = compare_with_stock(lines_, history);
    commands_ = shell_commands(text);
    for (const ShellCommand& command : commands_) follow(command);
  }

  PriceScript read() && {
    script_.custom = !stock_;
    if (stock_) script_.date = stock_->date;
    script_.declines_uact = stock_ && !mentions("uact");
    for (const std::string_view key : kRateKeys) read_rate(key);
    read_gpu_rates();
    read_allow_list();
    if (const auto blocks = used(kBlocksAMonth); blocks && is_count(blocks->text)) {
      take(kBlocksAMonth, *blocks);
    }
    take_number(kFixedAktPrice, used(kFixedAktPrice));
    warn_of_changes();
    if (!untold_.empty()) {
      warn(fmt::format(
          "the import cannot tell what the script charges for {}. There the config has the Helm "
          "value, or else the stock script's default: check each one.",
          fmt::join(untold_, ", ")));
    }
    return std::move(script_);
  }

 private:
  struct Use {
    std::optional<ShellValue> value;
    bool by_stock_line = false;
  };

  std::string helm_text(std::string_view key) const {
    const Field field = values_[key];
    if (!reaches_script(field)) return "";
    return field.value().is_scalar() ? field.string() : "[]";
  }

  void pass_on(std::string_view key) {
    variables_.set_in_environment(variable_of(key), helm_text(key));
  }

  bool is_stock(int line) const { return stock_ && !stock_->added.contains(line); }

  void follow(const ShellCommand& command) {
    // The last use counts, but not an admin's own line after the stock script's sum.
    for (const std::string_view name : variables_used_by(command)) {
      if (!names_a_setting(name)) continue;
      Use& use = uses_[name];
      if (is_stock(command.line) || !use.by_stock_line) {
        use = {variables_[name], is_stock(command.line)};
      }
    }
    if (!command.always_runs) return;
    for (const Assignment& assignment : assignments_in(command)) {
      variables_.assign(assignment, command.line);
    }
  }

  // What it holds where the script uses it. A custom script may use it in ways that do not show.
  std::optional<ShellValue> used(std::string_view name) const {
    const auto use = uses_.find(name);
    if (use != uses_.end()) return use->second.value;
    std::optional<ShellValue> last = variables_[name];
    return !stock_ && last && last->line > 0 ? last : std::nullopt;
  }

  bool mentions(std::string_view text) const {
    return std::ranges::any_of(commands_, [&](const ShellCommand& command) {
      return std::ranges::any_of(command.words,
                                 [&](auto word) { return word.find(text) != word.npos; });
    });
  }

  void take(std::string_view key, const ShellValue& value) {
    carried_.insert(value.via.begin(), value.via.end());
    if (value.text != helm_text(key)) script_.settings[key] = {value.text, value.line};
  }

  bool take_number(std::string_view key, std::optional<ShellValue> value) {
    if (!value || value->text.empty()) return false;
    if (value->text != helm_text(key)) {
      value->text = std::string(text::trim(value->text));
      if (!is_plain_number(value->text)) return false;
    }
    take(key, *value);
    return true;
  }

  void read_rate(std::string_view key) {
    const std::string name = variable_of(key.substr(key.find('_') + 1));
    std::optional<ShellValue> rate = used(name);
    // The first scripts had one rate for every kind of disk.
    if (!rate && name.starts_with("TARGET_HD_")) rate = used("TARGET_HD");
    const std::optional<ShellValue> last = variables_[name];
    if (!rate && !stock_ && last && last->line == 0) rate = used(variable_of(key));
    if (!take_number(key, rate)) untold_.push_back(key);
  }

  void read_gpu_rates() {
    std::optional<ShellValue> list = used(kGpuListVariable);
    if (!list && uses_.contains(kEveryGpuRate) && take_number(kEveryGpuRate, used(kEveryGpuRate))) {
      return;
    }
    if (!list && !stock_) list = used(variable_of(kGpuMappingsKey));
    if (list) return take(kGpuMappingsKey, *list);
    untold_.push_back(kGpuMappingsKey);
  }

  void read_allow_list() {
    const std::string name = variable_of(kAllowListKey);
    if (const auto url = used(name)) return take(kAllowListKey, *url);
    if (helm_text(kAllowListKey).empty() || mentions(name)) return;
    if (stock_) script_.settings[kAllowListKey] = {};
    values_.warn(values_[kAllowListKey],
                 stock_ ? "the script does not read it, so the config has no allow list either."
                        : "the import cannot tell whether the script reads it. If not, remove "
                          "owners.allow_url, or other tenants will no longer get bids.");
  }

  // Names each setting that is assigned in vain. Returns whether the command does nothing else.
  bool explain(const ShellCommand& command) {
    const std::vector<Assignment> assignments = assignments_in(command);
    bool explained = command.always_runs && !assignments.empty();
    for (const Assignment& assignment : assignments) {
      if (carried_.contains({command.line, assignment.name})) continue;
      const bool runs_a_command = assignment.word.find_first_of("(`") != std::string_view::npos;
      explained = explained && names_a_setting(assignment.name) && !runs_a_command;
      if (!names_a_setting(assignment.name)) continue;
      // One of the stock script's own, which an admin's later line overrules.
      const bool overruled = assignment.word.starts_with("\"${PRICE_TARGET_") && untold_.empty();
      if (!command.always_runs || !overruled) warn_of(assignment, command);
    }
    return explained;
  }

  void warn_of(const Assignment& assignment, const ShellCommand& command) {
    std::string value(assignment.word);
    std::erase(value, '"');
    const bool plain = is_plain_number(value);
    const std::string_view why = !command.always_runs ? "it is in a block, or under a condition"
                                 : plain
                                     ? "the import finds no rate that ends up with that value"
                                     : "the import cannot tell its value, or finds no use of it";
    notes_.push_back(fmt::format("line {} of the script, {}{}, is not carried over: {}.",
                                 command.line, assignment.name, plain ? "=" + value : "", why));
  }

  void warn_of_changes() {
    std::set<int> explained;
    std::set<int> unexplained;
    for (const ShellCommand& command : commands_) {
      if (is_stock(command.line)) continue;
      std::set<int>& lines = explain(command) ? explained : unexplained;
      for (int line = command.line; line <= command.last_line; ++line) lines.insert(line);
    }
    std::set<int> changed;
    for (const auto& [line, digest] : lines_) {
      if (!is_stock(line) && (!explained.contains(line) || unexplained.contains(line))) {
        changed.insert(line);
      }
    }
    if (stock_) warn_of_edits(changed);
    if (!stock_) warn_of_custom_script(changed);
    for (const std::string& note : notes_) warn(note);
  }

  void warn_of_custom_script(const std::set<int>& changed) {
    warn(fmt::format(
        "is a customised script, like no version of the stock one, so the import cannot tell what "
        "it charges{}. {}",
        changed.empty() ? "" : ", and carries over nothing of its " + lines_named(changed, lines_),
        kAdvice));
  }

  void warn_of_edits(const std::set<int>& changed) {
    std::vector<int> gaps;
    const auto akt = script_.settings.find(kFixedAktPrice);
    for (const auto& gap : stock_->gaps) {
      const auto fills = [&](int line) { return gap.first < line && line < gap.second; };
      // A fixed price of AKT stands in place of the line that fetches it.
      const bool fixed = akt != script_.settings.end() && fills(akt->second.line);
      if (!fixed && std::ranges::none_of(changed, fills)) gaps.push_back(gap.first);
    }
    std::vector<std::string> edits;
    if (!changed.empty()) edits.push_back("at " + lines_named(changed, lines_));
    if (!gaps.empty()) {
      edits.push_back(fmt::format("by what it leaves out after line {}", fmt::join(gaps, " and ")));
    }
    if (edits.empty()) return;
    warn(fmt::format(
        "is a customised script: it differs from the stock one of {} {}. That is not carried over, "
        "and the import cannot tell what it does to prices. {}",
        month_of(stock_->date), fmt::join(edits, ", and "), kAdvice));
  }

  void warn(std::string_view problem) { values_.warn(values_[kScriptKey], problem); }

  static constexpr std::string_view kAdvice =
      "Decode it with `base64 -d`, and add what it does under pricing, owners, ratios or limits.";

  HelmValues& values_;
  std::vector<CodeLine> lines_;
  std::optional<Comparison> stock_;
  std::vector<ShellCommand> commands_;
  Variables variables_;
  std::map<std::string_view, Use> uses_;
  Assignments carried_;  // Those that have a part in the config.
  std::vector<std::string_view> untold_;
  std::vector<std::string> notes_;
  PriceScript script_;
};

}  // namespace

PriceScript read_price_script(HelmValues& values, const StockHistory& history) {
  const std::optional<std::string> script = script_in(values);
  return script ? ScriptReader(values, *script, history).read() : PriceScript{};
}

}  // namespace bidgate::config
