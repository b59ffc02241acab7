#pragma once

// An RPC node whose chain has nothing but leases. It answers a Follower's requests in their bytes.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "bidgate/akash/chain_leases.h"
#include "bidgate/chain/request.h"
#include "bidgate/text/base64.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::testing {

class LeaseNode {
 public:
  using Kind = chain::Request::Kind;
  static constexpr const char* kUs = "akash1us";
  static constexpr Duration kPeriod = std::chrono::seconds(6);

  struct Lease {
    std::string owner;
    std::string provider;
    std::int64_t price = 0;
    std::int64_t created = 0;
    std::int64_t closed = 0;
    std::int64_t paid = 0;  // Once it has closed.
    bool reclaiming = false;
  };

  // Uneven, so that an estimate shows.
  static Time time_of(std::int64_t block) {
    return Time{} + std::chrono::hours(500'000) + block * kPeriod + std::chrono::seconds(block % 2);
  }

  // These happen in the next block, unless a lease is given its start. It returns the dseq.
  std::uint64_t open(std::int64_t price, std::int64_t since = 0, const std::string& provider = kUs,
                     const std::string& owner = "akash1tenant") {
    const std::uint64_t dseq = leases.size() + 1;
    leases[dseq] = {owner, provider, price, since == 0 ? height + 1 : since};
    return dseq;
  }
  void close(std::uint64_t dseq, std::int64_t unpaid = 0) {
    Lease& lease = leases.at(dseq);
    lease.closed = height + 1;
    lease.paid = lease.price * (lease.closed - lease.created) - unpaid;
  }

  std::string answer(const chain::Request& request) {
    ++asked[request.kind];
    if (refused.contains(request.kind)) return R"({"result":{"response":{"code":6}}})";
    if (request.kind == Kind::Status) return status();
    if (request.kind == Kind::Leases) return page(request);
    if (request.kind == Kind::Lease) return look_up(request);
    if (request.height == 0) return R"({"result":{"response":{"code":22}}})";
    if (request.height < earliest) {
      return fmt::format(R"({{"error":{{"data":"lowest height is {}"}}}})", earliest);
    }
    if (request.kind == Kind::Block) return block(request.height);
    return fmt::format(R"({{"result":{{"header":{{"time":"{}"}}}}}})",
                       text::format_time(time_of(request.height)));
  }

  std::map<std::uint64_t, Lease> leases;
  std::int64_t height = 1000;
  std::map<Kind, int> asked;

  std::int64_t earliest = 1;
  std::int64_t state_lag = 0;  // In blocks.
  std::set<Kind> refused;
  std::uint64_t unreadable_dseq = 0;
  bool repeats_pages = false;
  std::string event_version = "v1";

 private:
  static std::string varint(std::uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
  }
  static std::string number(unsigned tag, auto value) {
    return varint(tag << 3U) + varint(static_cast<std::uint64_t>(value));
  }
  static std::string field(unsigned tag, const std::string& bytes) {
    return varint(tag << 3U | 2U) + varint(bytes.size()) + bytes;
  }

  std::int64_t state_height() const { return height - state_lag; }
  bool has_closed(const Lease& lease) const {
    return lease.closed != 0 && lease.closed <= state_height();
  }

  std::string encoded(std::uint64_t dseq, const Lease& lease) const {
    const bool closed = has_closed(lease);
    const int running = lease.reclaiming ? 4 : 1;
    const std::string id = field(1, lease.owner) + number(2, dseq) + number(3, 1) + number(4, 1) +
                           field(5, lease.provider);
    const std::string price = field(1, "uact") + field(2, fmt::format("{}{:018}", lease.price, 0));
    const std::string withdrawn =
        field(1, "uact") + field(2, std::to_string(closed ? lease.paid : 0));
    return field(1, field(1, id) + number(2, closed ? 3 : running) + field(3, price) +
                        number(4, lease.created) + number(5, closed ? lease.closed : 0)) +
           field(2, field(2, field(6, withdrawn)));
  }

  std::string value(const std::string& bytes) const {
    return fmt::format(R"({{"result":{{"response":{{"height":"{}","value":"{}"}}}}}})",
                       state_height(), text::base64_encode(bytes));
  }

  std::string status() const {
    return fmt::format(R"({{"result":{{"node_info":{{"network":"model"}},"sync_info":{{)"
                       R"("earliest_block_height":"{}","earliest_block_time":"{}",)"
                       R"("latest_block_height":"{}","latest_block_time":"{}"}}}}}})",
                       earliest, text::format_time(time_of(earliest)), height,
                       text::format_time(time_of(height)));
  }

  std::string block(std::int64_t at) const {
    std::vector<std::string> events;
    for (const auto& [dseq, lease] : leases) {
      if (lease.created != at && lease.closed != at) continue;
      events.push_back(fmt::format(
          R"({{"type":"akash.market.{}.EventLease{}","attributes":[{{"key":"id","value":)"
          R"("{{\"owner\":\"{}\",\"dseq\":\"{}\",\"gseq\":1,\"oseq\":1,\"provider\":\"{}\"}}"}},)"
          R"({{"key":"price","value":"{{\"denom\":\"uact\",\"amount\":\"{}\"}}"}}]}})",
          event_version, lease.created == at ? "Created" : "Closed", lease.owner, dseq,
          lease.provider, lease.price));
    }
    return fmt::format(
        R"({{"result":{{"height":"{}","txs_results":[{{"code":0,"events":[{}]}}]}}}})", at,
        fmt::join(events, ","));
  }

  std::string look_up(const chain::Request& request) const {
    const auto found = leases.find(request.order.number.dseq);
    if (found == leases.end() || found->second.created > state_height() ||
        request.target != akash::lease_request({found->second.owner, request.order.number},
                                               found->second.provider)) {
      return R"({"result":{"response":{"code":22}}})";
    }
    return found->first == unreadable_dseq ? "<html>" : value(encoded(found->first, found->second));
  }

  std::string page(const chain::Request& request) {
    using enum akash::RunningState;
    pages_[akash::leases_request(Active, "")] = {Active, 0};
    pages_[akash::leases_request(Reclaiming, "")] = {Reclaiming, 0};
    const auto [state, first] = pages_.at(request.target);
    std::string bytes;
    int listed = 0;
    for (const auto& [dseq, lease] : leases) {
      if (dseq < first || lease.created > state_height() || has_closed(lease) ||
          lease.reclaiming != (state == Reclaiming))
        continue;
      if (listed++ == akash::kLeasesPerPage) {
        const std::string key = std::to_string(dseq);
        pages_[akash::leases_request(state, key)] = {state, repeats_pages ? 0 : dseq};
        return value(bytes + field(2, field(1, key)));
      }
      bytes += field(1, encoded(dseq, lease));
    }
    return value(bytes);
  }

  // By request: the state, and the first dseq.
  std::map<std::string, std::pair<akash::RunningState, std::uint64_t>> pages_;
};

}  // namespace bidgate::testing
