#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bidgate/chain/request.h"
#include "bidgate/chain/tracker.h"
#include "bidgate/model/own_leases.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"

namespace bidgate::chain {

// How the reading of the provider's own leases goes. Bids and holds never depend on it.
struct LeaseProgress {
  std::optional<std::int64_t> running;  // Nothing until they have been listed.
  std::string problem;
};

// The stored leases whose final payment is not known. It may throw InputError.
using UnsettledLeases = std::function<std::vector<OrderId>()>;

// How the following goes. Its text names no tenant or URL.
struct Progress {
  bool current = false;  // Whether holds can rely on the chain.
  std::string lag;       // Why the newest orders may be missing.
  std::string problem;   // What an admin should look at.
  std::string network;
  std::int64_t height = 0;
  Time block_time;
  std::int64_t blocks_missed = 0;
  std::int64_t events = 0;
  Symptoms symptoms;
  LeaseProgress leases;
};

// Feeds a Tracker from an RPC node. It says what to ask and takes the replies, so it needs no
// socket and reads no clock. Events come first: queries trail them, and may fail for as long as
// they like.
class Follower {
 public:
  // `network` may be empty.
  Follower(Tracker& tracker, const std::string& provider, const std::string& network,
           UnsettledLeases unsettled, Time now);
  ~Follower();

  // What to send now. Ask after each reply, and a few times a second.
  std::vector<Request> requests(Time now);
  // Each request must get one.
  void take(Reply& reply, const Overcommit& overcommit, Time now);

  // Whether orders are waiting for a fresh view, to be explained with.
  bool wants_view() const;
  void explain(const policy::ClusterView& view, const policy::Settings& settings, Time now);

  // What is new since the last call, if anything is. Its leases have no `usd_per_coin`.
  std::optional<OwnLeaseNews> take_lease_news();

  Progress progress(Time now) const;
  // Why the node should not be asked anything now, or empty.
  const std::string& node_fault() const;
  const std::optional<akash::ProviderListing>& listing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::chain
