#pragma once

// The queries about leases. Their readers throw as those of chain_rpc.h do.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bidgate/model/own_leases.h"

namespace bidgate::akash {

inline constexpr int kLeasesPerPage = 100;

struct LeasesAnswer {
  std::vector<OwnLease> leases;  // Only the provider's.
  std::string next_key;          // Of the next page, if there is one.
  std::int64_t height = 0;       // Of the state that was read, or 0 if the node does not say.
};

// A lease pays in both of these states. It can go from the first to the second, and never back.
enum class RunningState : std::uint8_t { Active, Reclaiming };

// A page of the whole network's leases, which the node reads straight from an index. Asked for one
// provider's in a state, it would walk through all that the provider has ever had.
std::string leases_request(RunningState state, const std::string& key);
LeasesAnswer parse_leases_answer(std::string_view body, const std::string& provider);

std::string lease_request(const OrderId& order, const std::string& provider);
// It has exactly one lease.
LeasesAnswer parse_lease_answer(std::string_view body, const std::string& provider);

}  // namespace bidgate::akash
