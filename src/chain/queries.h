#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attempt.h"
#include "bidgate/chain/request.h"
#include "bidgate/chain/tracker.h"
#include "bidgate/policy/cluster_view.h"
#include "bidgate/policy/settings.h"

namespace bidgate::chain {

// Fetches what events do not tell, and explains the orders that have had no hook call.
class Queries {
 public:
  Queries(Tracker& tracker, std::string provider)
      : tracker_(tracker), provider_(std::move(provider)) {}

  void add_requests(std::vector<Request>& requests, Time now);
  void take(const Reply& reply, const Overcommit& overcommit, Time now);

  bool can_explain() const { return !unexplained_.empty() && unexplained_[0].read <= listed_; }
  void explain(const policy::ClusterView& view, const policy::Settings& settings, Time now);

  // Whether blocks should wait. They never wait for queries that fail.
  bool far_behind() const;
  std::string problem() const;
  const std::optional<akash::ProviderListing>& listing() const { return listing_; }

 private:
  struct Unexplained {
    OrderId id;
    akash::Group group;
    Time read;
  };

  void queue(const Lack& lack, Time now);
  void take_order(const Reply& reply, const Overcommit& overcommit, Time now);
  void take_listing(const Reply& reply, Time now);
  void try_again(Request request, const Fault& fault, Time now);
  void note_unread(const OrderId& id, const std::string& why);

  Tracker& tracker_;
  std::string provider_;

  std::multimap<Time, Request> waiting_;  // By when each may be sent.
  int under_way_ = 0;
  int failures_ = 0;  // In a row.
  std::string fault_;
  Time next_try_;

  std::deque<Unexplained> unexplained_;
  std::optional<akash::ProviderListing> listing_;
  akash::ProviderListing next_listing_;
  std::string listing_fault_;
  int listing_parts_ = 0;  // Under way.
  bool listing_failed_ = false;
  Time listing_asked_;
  Time listed_;  // When the last that has ended was asked for.
};

}  // namespace bidgate::chain
