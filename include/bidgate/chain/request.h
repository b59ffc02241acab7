#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "bidgate/akash/chain_rpc.h"

namespace bidgate::chain {

// One GET of the RPC node.
struct Request {
  enum class Kind : std::uint8_t {
    Status,
    Block,
    Header,
    Order,
    Bid,
    Provider,
    Audits,
    Leases,
    Lease,
    LeaseHeader,
  };

  Kind kind = Kind::Status;
  std::string target;
  std::int64_t height = 0;  // Of a block or a header.
  OrderId order;            // Of an order, a bid or a lease.
  int tries = 0;            // Before this one.
};

// "status", "block" and so on.
std::string_view name_of(Request::Kind kind);

// A request's answer, as it arrives. A block is read piece by piece, and so is never held whole.
class Reply {
 public:
  explicit Reply(Request request);

  const Request& request() const { return request_; }
  // Says whether to go on.
  bool read(std::string_view piece);
  // Only the first cause counts. It must not quote the node or its URL.
  void fail(const std::string& cause);

  // These throw as the readers of chain_rpc.h do, and an RpcError after fail().
  std::string_view body() const;
  akash::BlockResults block();

 private:
  Request request_;
  std::unique_ptr<akash::BlockResultsReader> block_;
  std::string body_;
  std::exception_ptr failure_;
};

}  // namespace bidgate::chain
