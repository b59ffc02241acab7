#pragma once

// The answers to /v1/check and /v1/capacity, for both listeners. They run on a worker.

#include <functional>
#include <string>

#include "bidgate/daemon/context.h"

namespace bidgate::text {
class JsonWriter;
}

namespace bidgate::daemon {

struct CheckRequest {
  std::string body;
  bool suggest = true;
  bool is_public = false;  // Then the answer names no node.
  std::string owner;
  Resources owner_has;
};

// Moves the body out. Throws InputError for a bad query.
CheckRequest take_check_request(net::Request& request);

// Also tells the context's listeners of each declined order.
net::Response answer_check(const CheckRequest& request, const ViewCopy& copy, Context& context);

net::Response answer_capacity(const ViewCopy& copy);

// True until the calling thread has used this much more CPU time. Time on the clock would make
// answers depend on what else the machine is doing.
std::function<bool()> cpu_allowance(Duration allowed);

void write_price(text::JsonWriter& json, const policy::Price& price, const Order& order);

}  // namespace bidgate::daemon
