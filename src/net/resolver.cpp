#include "resolver.h"

#include <netdb.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

namespace bidgate::net {
namespace {

using Waiter = std::function<void(const Resolved&)>;

struct Lookups {
  std::mutex mutex;
  std::map<std::string, std::vector<Waiter>> waiting;

  // Says whether this is the first waiter for the host.
  bool join(const std::string& host, Waiter waiter) {
    const std::lock_guard lock(mutex);
    std::vector<Waiter>& waiters = waiting[host];
    waiters.push_back(std::move(waiter));
    return waiters.size() == 1;
  }

  void finish(const std::string& host, const Resolved& resolved) {
    std::unique_lock lock(mutex);
    const auto finished = waiting.extract(host);
    lock.unlock();
    for (const Waiter& waiter : finished.mapped()) waiter(resolved);
  }
};

Resolved look_up(const std::string& host, int flags) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found)) {
    return {.error = gai_strerror(error)};
  }
  Resolved resolved;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> address{};
    if (getnameinfo(entry->ai_addr, entry->ai_addrlen, address.data(), address.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      resolved.addresses.emplace_back(address.data());
    }
  }
  freeaddrinfo(found);
  return resolved;
}

}  // namespace

void resolve(const std::string& host, const Mailbox& mailbox, Waiter done) {
  Waiter waiter = [mailbox, done = std::move(done)](const Resolved& resolved) {
    mailbox.post([done, resolved] { done(resolved); });
  };
  if (const Resolved literal = look_up(host, AI_NUMERICHOST); !literal.addresses.empty()) {
    return waiter(literal);
  }

  // Each thread shares it, since a thread may outlast main().
  static const auto shared = std::make_shared<Lookups>();
  if (!shared->join(host, std::move(waiter))) return;
  try {
    std::thread([lookups = shared, host] { lookups->finish(host, look_up(host, 0)); }).detach();
  } catch (const std::system_error& error) {
    shared->finish(host, {.error = error.what()});
  }
}

}  // namespace bidgate::net
