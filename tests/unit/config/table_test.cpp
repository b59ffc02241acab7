// Holds docs/config.md and the chart to the table of keys.

#include "table.h"

#include <algorithm>
#include <set>

#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

using Keys = std::set<std::string>;

struct Listing {
  Keys all;
  Keys need_restart;
};

// As the page writes them, with [] for a list's item and * for an address.
template <typename Struct>
void list_rows(const std::string& section, Listing& listing) {
  Struct value;
  rows(value, [&]<typename Member, typename Kind>(Key key, Member&, Kind kind, auto... traits) {
    const std::string path = join_keys(section, key.path());
    if (has(kRestart, traits...)) listing.need_restart.insert(path);
    if constexpr (std::same_as<Kind, Section>) {
      list_rows<typename Member::value_type>(path, listing);
    } else if constexpr (std::same_as<Kind, AtMost<List<Table>>>) {
      list_rows<typename Member::value_type>(path + "[]", listing);
    } else if constexpr (std::same_as<Kind, AtMost<ByName<Agreement>>>) {
      list_rows<policy::Contract>(path + ".*", listing);
    } else if constexpr (requires { kind.resources; }) {
      for (const Resource one : kind.resources) listing.all.insert(join_keys(path, name_of(one)));
    } else if (!key.name.empty()) {
      listing.all.insert(path);
    }
  });
}

std::vector<std::string> in_backticks(std::string_view text) {
  const std::vector<std::string_view> parts = text::split(text, '`');
  std::vector<std::string> words;
  for (std::size_t index = 1; index < parts.size(); index += 2) words.emplace_back(parts[index]);
  return words;
}

// The first cells of the tables headed "Key", and the list after "These need a restart".
Listing list_page(std::string_view page) {
  Listing listing;
  bool in_table = false;
  for (const std::string_view line : text::split(page, '\n')) {
    in_table = line.starts_with("| Key |") || (in_table && line.starts_with('|'));
    if (!in_table) continue;
    std::string section;
    for (const std::string& key : in_backticks(text::split(line, '|').at(1))) {
      listing.all.insert(section + key);
      if (section.empty()) section = key.substr(0, key.rfind('.') + 1);
    }
  }
  const std::string_view rest = page.substr(page.find("\n- ", page.find("These need a restart")));
  for (const std::string& key : in_backticks(rest.substr(0, rest.find("\n\n")))) {
    listing.need_restart.insert(key);
  }
  return listing;
}

TEST_CASE("the docs list the keys of the table, and no others") {
  Listing table;
  list_rows<Whole>("", table);
  const Listing page = list_page(text::read_file("docs/config.md"));
  std::vector<std::string> in_only_one;
  std::ranges::set_symmetric_difference(table.all, page.all, std::back_inserter(in_only_one));
  CAPTURE(in_only_one);
  CHECK(in_only_one.empty());
  CHECK(page.need_restart == table.need_restart);
}

void list_leaves(const text::Value& value, const std::string& path, Keys& keys) {
  if (!value.is_map()) keys.insert(path);
  for (const text::Member& member : value.members) {
    list_leaves(member.value, join_keys(path, member.key), keys);
  }
}

TEST_CASE("the chart knows the keys of the table, and no others") {
  Listing table;
  list_rows<Whole>("", table);
  Keys outside_lists, chart;
  for (const std::string& key : table.all) {
    outside_lists.insert(key.substr(0, std::min(key.find("[]"), key.find(".*"))));
  }
  list_leaves(text::parse_yaml(text::read_file("config/chart/keys.yaml")), "", chart);
  CHECK(chart == outside_lists);
}

}  // namespace
}  // namespace bidgate::config
