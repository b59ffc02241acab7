#include "bidgate/policy/decision.h"

namespace bidgate::policy {
namespace {

constexpr std::array<std::string_view, kReasonCodes> kNames{"no_capacity",     "provider_refuses",
                                                            "gpu_reserve",     "strands_gpus",
                                                            "hides_gpus",      "kept_for_contract",
                                                            "update_headroom", "storage_reserve",
                                                            "ip_reserve",      "ratio",
                                                            "max_leased",      "owner_limit",
                                                            "replica_limit",   "owner_denied",
                                                            "price_too_low",   "denom",
                                                            "inventory_stale", "source_stale",
                                                            "search_limit",    "paused"};

}  // namespace

std::string_view name_of(ReasonCode code) {
  return kNames.at(static_cast<std::size_t>(code));
}

std::optional<ReasonCode> reason_code_named(std::string_view name) {
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<ReasonCode>(found - kNames.begin());
}

bool has(const std::vector<Reason>& reasons, ReasonCode code) {
  return std::ranges::find(reasons, code, &Reason::code) != reasons.end();
}

}  // namespace bidgate::policy
