#pragma once

// Whether a decision matches, the same in memory and in the journal.

#include <bitset>
#include <map>

#include "bidgate/reports/decisions.h"

namespace bidgate::reports {

// What is counted of a decision that matches.
struct Hit {
  bool bid = false;
  std::bitset<policy::kReasonCodes> codes;
};

struct Matcher {
  DecisionFilter filter;
  // The dseq of each order that is known to have one of the filter's words for it, by its time.
  std::map<Time, std::string> deployments;

  std::optional<Hit> match(const RecentDecision& recent) const;
  std::optional<Hit> match(const journal::OrderRow& row) const;

  bool operator==(const Matcher&) const = default;
};

}  // namespace bidgate::reports
