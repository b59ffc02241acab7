#pragma once

#include <functional>
#include <list>
#include <string>

#include "bidgate/chain/request.h"
#include "bidgate/net/client.h"

namespace bidgate::daemon {

// Sends requests to one RPC node. Destroying it cancels those that are under way.
class RpcNode {
 public:
  using Done = std::function<void(chain::Reply&)>;

  RpcNode(net::Loop& loop, const std::string& url);

  // `done` runs once, and never inside this.
  void send(chain::Request request, Done done);

 private:
  struct Sent {
    Sent(chain::Request request, Done then, net::Loop& loop)
        : reply(std::move(request)), done(std::move(then)), deadline(loop) {}

    chain::Reply reply;
    Done done;
    net::Timer deadline;
    net::Call call;
  };

  net::ClientRequest get(const chain::Request& request) const;
  void finish(std::list<Sent>::iterator sent, const std::string& failure = {});

  net::Loop& loop_;
  std::string url_;
  net::Client client_;
  std::list<Sent> sent_;
};

}  // namespace bidgate::daemon
