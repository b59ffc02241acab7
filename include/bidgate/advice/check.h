#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/advice/inquiry.h"
#include "bidgate/model/draft.h"
#include "bidgate/policy/decision.h"

namespace bidgate::advice {

struct Verdict {
  // As the hook would get it: divided, and with one GPU model for each service if any fits.
  Order order;
  policy::Decision decision;  // On the cheapest models that fit.
  // Where an SDL leaves the model open, and the provider could pick one that costs more.
  std::optional<policy::Price> dearest;
  std::vector<std::string> notes;  // What was not checked, and what the reasons leave unsaid.
};

// Whether the draft would get a bid. For the hook's JSON that is decide()'s answer. An SDL must
// also pass the chain's limits and the provider's own test of room, which come before the hook.
Verdict check(const Draft& draft, const Inquiry& inquiry);

}  // namespace bidgate::advice
