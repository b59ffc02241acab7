#pragma once

#include <optional>
#include <utility>

#include "bidgate/net/client.h"

namespace bidgate::net {

// For a command with nothing else to do: runs the client's loop until the answer comes. There is
// none if something else stops the loop first.
std::optional<Fetched> fetch_and_wait(Loop& loop, auto& client, ClientRequest request) {
  std::optional<Fetched> answer;
  const Call call = client.fetch(std::move(request), [&](Fetched fetched) {
    answer = std::move(fetched);
    loop.stop();
  });
  loop.run();
  return answer;
}

}  // namespace bidgate::net
