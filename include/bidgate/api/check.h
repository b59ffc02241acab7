#pragma once

// POST /v1/check. An order gets a Verdict, and an SDL a Check. On the main listener, ?owner=ADDRESS
// applies that owner's rules and prices.

#include "bidgate/advice/suggest.h"
#include "bidgate/akash/sdl.h"
#include "bidgate/api/decision.h"

namespace bidgate::api {

struct Quote {
  Money price;  // For a block, in the order's denomination.
  Money usd_per_month;
};
BIDGATE_DESCRIBE(Quote, price, usd_per_month)

inline Quote quote_of(const policy::Price& price, const Order& order) {
  return {{price.per_block, order.price_precision}, {price.usd_per_month}};
}

struct PriceRange {
  Quote min;
  Quote max;

  static constexpr std::array kMayLack{"min"};
};
BIDGATE_DESCRIBE(PriceRange, min, max)

struct Suggestion {
  std::string message;
  Flat<Quote> quote;
  Json order;
  std::optional<Json> sdl;
  std::optional<std::string> paste;  // For an SDL: the parts that change, as lines of YAML.

  static constexpr std::array kMayLack{"message", "quote", "order"};
};
BIDGATE_DESCRIBE(Suggestion, message, quote, order, sdl, paste)

// What is said of a decline, unless it was asked with suggest=false.
struct Advice {
  std::optional<std::vector<Suggestion>> suggestions;
  // If there are none. For older commands, a Verdict has the same words as its last note.
  std::optional<std::string> why_no_change;
  // Beside that: a change that gets a bid by dropping persistent volumes, as no suggestion does.
  std::optional<Suggestion> last_resort;
};
BIDGATE_DESCRIBE(Advice, suggestions, why_no_change, last_resort)

// What the same order would get with `mode: enforce`.
struct IfEnforced {
  Flat<Decision> decision;
  Flat<Advice> advice;  // Its suggestions are empty unless enforcing turns a bid into a decline.
};
BIDGATE_DESCRIBE(IfEnforced, decision, advice)

struct Verdict {
  Flat<Decision> decision;
  std::optional<PriceRange> price_range;
  Flat<Advice> advice;
  std::vector<std::string> notes;
  std::optional<IfEnforced> if_enforced;  // In observe mode.
  std::optional<std::string> owner;       // Whose rules and prices were applied.
};
BIDGATE_DESCRIBE(Verdict, decision, price_range, advice, notes, if_enforced, owner)

inline constexpr std::string_view kOwnerNotChecked =
    "not checked: the owner's own rules and prices, which only a provider's main listener applies";

struct CheckedGroup {
  std::string name;
  Flat<Verdict> verdict;
  std::vector<std::string> services;
  Json order;

  static constexpr std::array kMayLack{"name", "order"};
};
BIDGATE_DESCRIBE(CheckedGroup, name, verdict, services, order)

// Without a view, it names no node.
CheckedGroup checked_group(const akash::SdlGroup& group, const advice::Verdict& verdict,
                           const advice::Suggestions& suggestions, const policy::ClusterView* view);

IfEnforced if_enforced(const akash::SdlGroup& group, const advice::Verdict& verdict,
                       const advice::Suggestions& suggestions, const policy::ClusterView* view);

struct Check {
  std::vector<CheckedGroup> groups;
  std::vector<std::string> notes;
};
BIDGATE_DESCRIBE(Check, groups, notes)

}  // namespace bidgate::api
