#include "bidgate/policy/rule_facts.h"

#include "rules/table.h"

namespace bidgate::policy {
namespace {

bool can_give(const Rule& rule, ReasonCode code) {
  return ((rule.codes >> static_cast<int>(code)) & 1) != 0;
}

}  // namespace

bool needs_nodes(ReasonCode code) {
  return kind_of(code).obstacle != Obstacle::NotBidding &&
         std::ranges::any_of(kRules, [&](const Rule& rule) {
           return can_give(rule, code) && rule.reads == Reads::Nodes;
         });
}

bool stops_bid(ReasonCode code, Mode mode) {
  return mode != Mode::Observe || std::ranges::any_of(kRules, [&](const Rule& rule) {
           return can_give(rule, code) && rule.force == Force::Always;
         });
}

}  // namespace bidgate::policy
