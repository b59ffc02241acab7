#pragma once

// The answers to /v1/check and /v1/capacity, for both listeners. They run on a worker.

#include <string>

#include "bidgate/daemon/context.h"

namespace bidgate::daemon {

struct CheckRequest {
  std::string body;
  bool suggest = true;
  bool is_public = false;  // Then the answer names no node, and is the same for every owner.
  std::string owner;
  Resources owner_has;
};

// Moves the body out. Throws InputError for a bad query.
CheckRequest take_check_request(net::Request& request);

// Also tells the context's listeners of each declined order.
net::Response answer_check(const CheckRequest& request, const ViewCopy& copy, Context& context);

net::Response answer_capacity(const ViewCopy& copy);

}  // namespace bidgate::daemon
