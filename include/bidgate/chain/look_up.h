#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bidgate/chain/request.h"

namespace bidgate::chain {

// Finds a deployment that has no story, from what the chain still keeps: its orders, and our bid on
// each. The node can list them only by walking the owner's whole history, so each is asked for by
// its number, until one is not there.
class LookUp {
 public:
  LookUp(std::string owner, std::uint64_t dseq, std::string provider,
         std::optional<akash::ProviderListing> listing, Overcommit overcommit);

  // Nothing once it is done.
  std::optional<Request> request() const;
  void take(const Reply& reply);

  std::vector<OrderStory> stories;
  std::string problem;

 private:
  void take_order(const akash::OrderOnChain& order);
  void take_bid(const akash::BidOnChain& bid);

  OrderId next_;
  std::string provider_;
  std::optional<akash::ProviderListing> listing_;
  Overcommit overcommit_;
  bool wants_bid_ = false;
  bool done_ = false;
};

}  // namespace bidgate::chain
