#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bidgate/cluster/chain_news.h"
#include "claims.h"

namespace bidgate::cluster {

// Brings the holds into line with the chain, and undoes the guesses that it shows to be wrong.
class ChainOutcomes {
 public:
  // Those that must look for their holds again.
  struct Leases {
    std::set<std::string> named;     // The news is of their bids.
    std::set<std::string> mistaken;  // They had taken another bid's hold.
  };

  ChainOutcomes(const Inventory& inventory, HoldBook& book, Claims& claims,
                std::vector<Outcome>& outcomes)
      : inventory_(inventory), book_(book), claims_(claims), outcomes_(outcomes) {}

  Leases apply(const ChainRead& read, const policy::Settings& settings, Duration ttl, Time now);

 private:
  // A hold as it was before the news.
  struct Before {
    OrderNumber number;
    OnChain on_chain = OnChain::Unknown;
  };
  using Told = std::map<HoldId, Before>;
  // The totals of bids that have ended, and when each was made.
  using Losses = std::multiset<std::pair<Resources, Time>, std::greater<>>;

  Told record(const std::vector<BidNews>& bids);
  bool is_mistaken(const Hold& hold, const Before& before) const;
  std::map<HoldId, const Lease*> leases_of(const Told& told);
  std::vector<HoldId> dropped_in_place_of(Losses losses) const;

  const Inventory& inventory_;
  HoldBook& book_;
  Claims& claims_;
  std::vector<Outcome>& outcomes_;
};

}  // namespace bidgate::cluster
