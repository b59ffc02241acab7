#pragma once

#include <functional>

#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"

namespace bidgate::advice {

// What a check, its suggestions and the capacity are worked out from.
struct Inquiry {
  const policy::ClusterView& view;
  const policy::Settings& settings;
  Resources owner_has;
  // Advice takes many trial decisions, and one can be a search over thousands of nodes. This is
  // asked before each. Once it has said no, the answer is what has been proven so far.
  std::function<bool()> may_go_on = [] { return true; };
};

}  // namespace bidgate::advice
