#include "bidgate/chain/request.h"

#include <array>
#include <utility>

namespace bidgate::chain {

std::string_view name_of(Request::Kind kind) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"status", "block", "header", "order", "bid", "provider",
                                       "audits", "leases", "lease", "lease_header"});
  return kNames.at(static_cast<std::size_t>(kind));
}

Reply::Reply(Request request) : request_(std::move(request)) {
  if (request_.kind == Request::Kind::Block) block_ = std::make_unique<akash::BlockResultsReader>();
}

bool Reply::read(std::string_view piece) {
  try {
    if (block_) {
      block_->read(piece);
    } else if (body_.append(piece).size() > akash::kMaxAnswerBytes) {
      fail("its answer is too large");
    }
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

void Reply::fail(const std::string& cause) {
  if (failure_) return;
  failure_ = std::make_exception_ptr(akash::RpcError(akash::RpcError::Kind::Other, cause));
}

std::string_view Reply::body() const {
  if (failure_) std::rethrow_exception(failure_);
  return body_;
}

akash::BlockResults Reply::block() {
  if (failure_) std::rethrow_exception(failure_);
  return block_->finish();
}

}  // namespace bidgate::chain
