#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attempt.h"
#include "bidgate/akash/chain_leases.h"
#include "bidgate/chain/follower.h"
#include "lease_book.h"

namespace bidgate::chain {

// Asks what a LeaseBook lacks, one request at a time and with a pause after each.
class LeaseQueries {
 public:
  LeaseQueries(LeaseBook& book, UnsettledLeases unsettled)
      : book_(book), unsettled_(std::move(unsettled)) {}

  void add_request(std::vector<Request>& requests, const akash::NodeStatus& node, Time now);
  void take(const Reply& reply, Time now);
  std::string problem() const;

 private:
  // Each kind of request backs off by itself, since a node may refuse only one.
  struct Backoff {
    void note(const std::optional<Fault>& outcome, Time now);

    int failures = 0;  // In a row.
    std::string fault;
    Time until;
  };
  struct Census {
    akash::RunningState state = akash::RunningState::Active;
    std::string key;
    int pages = 0;
  };

  std::optional<Request> look_up_request(Time now);
  std::optional<Request> page_request(Time now);
  std::optional<Request> header_request(const akash::NodeStatus& node, Time now);
  void take_look_up(const Reply& reply, Time now);
  void take_page(const Reply& reply, Time now);
  void take_header(const Reply& reply, Time now);
  void turn_page(Census& census, std::string next_key);
  void require_fresh(const akash::LeasesAnswer& answer) const;

  LeaseBook& book_;
  UnsettledLeases unsettled_;
  bool under_way_ = false;
  Time next_request_;
  std::optional<std::int64_t> first_height_;  // The node's, when it was first asked.
  std::int64_t latest_height_ = 0;

  Backoff look_ups_;
  OrderId last_looked_up_;
  std::map<OrderId, int> times_not_found_;

  Backoff pages_;
  std::optional<Census> census_;

  Backoff headers_;
};

}  // namespace bidgate::chain
