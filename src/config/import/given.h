#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "helm_values.h"
#include "price_script.h"

namespace bidgate::config {

// A setting as the script ends up with it: its own, or else the Helm value. Messages say which.
class Given {
 public:
  Given(HelmValues& values, const PriceScript& script, std::string_view key)
      : values_(values), field_(values[key]), key_(key) {
    if (const auto own = script.settings.find(key); own != script.settings.end()) {
      own_ = &own->second;
    }
  }

  explicit operator bool() const {
    return by_script() ? !own_->text.empty() : reaches_script(field_);
  }
  bool by_script() const { return own_ != nullptr; }
  bool is_one_value() const { return by_script() || field_.value().is_scalar(); }
  const std::string& text() const { return by_script() ? own_->text : field_.string(); }

  auto parse(auto parser) const {
    const std::string& written = text();
    try {
      return parser(written);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  void warn(std::string_view problem) const { values_.warn(source(), placed(problem)); }
  [[noreturn]] void fail(std::string_view problem) const { source().fail(placed(problem)); }

  // If the script sets it to anything but the `usual`, or overrules a Helm value.
  void tell_if_carried(std::string_view shown, bool usual = false) const {
    const bool overrules = reaches_script(field_);
    if (!by_script() || own_->line == 0 || (usual && !overrules)) return;
    values_.warn(
        source(),
        fmt::format("line {} of the script sets {} to {}, which is carried over{}.", own_->line,
                    key_, shown, overrules ? " in place of the Helm value" : ""));
  }

 private:
  Field source() const { return by_script() ? values_[kScriptKey] : field_; }
  std::string placed(std::string_view problem) const {
    if (!by_script()) return std::string(problem);
    return fmt::format("line {} of the script: {}: {}", own_->line, key_, problem);
  }

  HelmValues& values_;
  Field field_;
  std::string_view key_;
  const PriceScript::Setting* own_ = nullptr;
};

}  // namespace bidgate::config
