#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bidgate/net/loop.h"

namespace bidgate::net {

struct Resolved {
  std::vector<std::string> addresses;
  std::string error;  // Why there are none.
};

// Posts the host's IP addresses to the mailbox. The system's lookup cannot be cancelled, and Asio
// runs all of them on one thread that it waits for at exit. So each name gets a detached thread,
// which the calls for that name share.
void resolve(const std::string& host, const Mailbox& mailbox,
             std::function<void(const Resolved&)> done);

}  // namespace bidgate::net
