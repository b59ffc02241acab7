#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bidgate/model/order.h"
#include "bidgate/model/order_id.h"
#include "bidgate/model/time.h"

namespace bidgate::cluster {

// Rises with each bid, and is never 0.
using HoldId = std::uint64_t;

enum class Standing : std::uint8_t {
  Live,     // The provider still has a reservation for it, even if all its pods have come.
  Dropped,  // It has none, the chain has ended the bid, or the time to live has passed.
  Settled,  // Its lease runs whole, and needs no hold any more.
};

// What the chain shows of a hold's bid.
enum class OnChain : std::uint8_t {
  Unknown,  // No bid of ours has been seen for it.
  Open,
  Won,
  Ended,  // The lease went to another provider, or the bid, the order or our lease was closed.
};

template <typename NodeRef>
struct BasicHold {
  struct Spot {
    std::uint32_t service = 0;
    NodeRef node{};
    std::int64_t replicas = 0;
    std::int64_t steered = 0;  // Of those, how many the webhook has handed out.

    bool operator==(const Spot&) const = default;
  };

  HoldId id = 0;
  Time made;
  Order order;              // Its GPU services name the cards that were priced.
  std::vector<Spot> spots;  // Of the replicas whose pods have not come.
  std::string lease;        // The namespace that claimed it, if any.
  bool replanned = false;
  Standing standing = Standing::Live;
  // If it was revived in place of a like hold, when that one was made. If a status dropped it and
  // kept like ones, when the last of those was.
  Time twin_made;
  std::vector<Service> asked;   // The services as the provider has them, if they differ.
  bool listed_pending = false;  // By the last status, although a lease has claimed it.
  OrderNumber number;           // Once the chain has shown its bid.
  OnChain on_chain = OnChain::Unknown;

  bool operator==(const BasicHold&) const = default;
};

// A hold as it is saved and restored: a plain value that names its nodes.
using SavedHold = BasicHold<std::string>;

// Gives the hold's order a service for each card that was priced, so that a new plan keeps to those
// cards. `cards` has one for each spot, which is empty where there is none to keep to.
void pin_cards(SavedHold& hold, const std::vector<Card>& cards);

// What became of bids and leases, for the journal, the metrics and health.
struct Outcome {
  enum class Kind : std::uint8_t {
    Won,           // `lease` claimed `hold`. A later Won for the same lease corrects this one.
    Lost,          // The chain or the provider's status has ended `hold`, which had no lease.
    Expired,       // `hold` reached its time to live with no lease.
    Evicted,       // `hold` was the oldest when there were too many.
    ForeignLease,  // `lease` is new, and matches no bid of ours. This corrects a Won too.
    LeaseEnded,    // The namespace `lease` is gone.
    OnPlan,        // A steered pod of `lease` was bound to the node that it was steered to.
    OffPlan,       // Or to another.
  };

  Kind kind = Kind::Won;
  HoldId hold = 0;
  std::string lease;

  bool operator==(const Outcome&) const = default;
};

}  // namespace bidgate::cluster
