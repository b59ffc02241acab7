#pragma once

// The rules. Each has a file in rules/, its words in sentences.h, and a row in rules/table.h.

#include <optional>
#include <vector>

#include "bidgate/policy/decide.h"
#include "bidgate/policy/sentences.h"

namespace bidgate::policy {

// What is to be judged.
struct Case {
  const Order& order;
  const Trial& trial;
  const Settings& settings;
  Request request;
  bool explain = true;  // If not, a rule may refuse without working out why.

  const Sources& sources() const { return trial.view().sources; }
};

// What the rules so far have found.
struct Findings {
  std::vector<Refusal> refusals;
  Placement placement;  // Where the order would go, and so which cards it is priced on.
  std::optional<Price> price;

  void refuse(Refusal refusal) { refusals.push_back(std::move(refusal)); }
  bool has(ReasonCode code) const { return std::ranges::count(refusals, code, &Refusal::code) > 0; }
};

// Adds a refusal for each way in which the case fails the rule.
using Test = void(const Case& asked, Findings& findings);

// These two need no view, so advice can ask them alone.
Test check_ratios, check_replica_limits;

// Why the provider, which knows none of our rules, would find no room for the order, or why that is
// not known. The view must not be in doubt.
std::vector<Refusal> lack_of_room(const Order& order, const Trial& trial, const Settings& settings);

}  // namespace bidgate::policy
