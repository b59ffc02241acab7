#pragma once

#include <list>
#include <string>
#include <string_view>

#include "bidgate/policy/settings.h"

namespace bidgate::config {

// A YAML document being written, in block style. Keys keep the order in which they were first
// named, and a map that nothing was put in is left out.
class Outline {
 public:
  // Finds the key, or adds it.
  Outline& operator[](std::string_view key);
  // Likewise for keys with dots between them.
  Outline& at(std::string_view path);
  // For a key that is known to be new.
  Outline& add(std::string_view key);
  Outline& add_item();

  // Quotes the text if YAML would misread it.
  void set(std::string_view text);
  // Leaves the key out if the text is empty.
  void set_if_any(std::string_view text) { text.empty() ? clear() : set(text); }
  void set_empty_list() { scalar_ = "[]"; }
  void clear() {
    scalar_.clear();
    children_.clear();
  }
  // Clears each value that is the same there.
  void leave_out(const Outline& inherited);

  std::string yaml() const;

 private:
  std::string key_;  // As written, with its colon, or "-" for an item.
  std::string scalar_;
  std::list<Outline> children_;
};

// What settings_yaml prints, for a caller that adds to it.
Outline outline_of(const policy::Settings& settings);

}  // namespace bidgate::config
