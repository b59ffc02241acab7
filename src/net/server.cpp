#include "bidgate/net/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "connection.h"

namespace bidgate::net {
namespace {

using namespace std::chrono_literals;

// A client has at least this long to send its request, however many others are waiting.
// Time in the kernel's queue counts, or a long queue would keep the hook waiting behind it.
constexpr Duration kGrace = 50ms;
constexpr Duration kAcceptRetry = 5ms;
constexpr Duration kSweepPeriod = 100ms;

// So that a flood on one port leaves descriptors for the others, the watches and the journal.
std::size_t share_of_descriptors(std::size_t wanted) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<std::size_t>(std::min<rlim_t>(wanted, limit.rlim_cur / 4), 1);
}

}  // namespace

struct Server::Impl {
  struct Entry {
    std::shared_ptr<Connection> connection;
    const std::int64_t* from_same_address = nullptr;
    Duration silent_in_queue{};
    std::uint64_t batch = 0;
  };

  Impl(Loop& loop, ServerOptions options, Handler handler)
      : host{std::move(options), std::move(handler), loop.mailbox(),
             [this](Connection& connection) { forget(connection); }},
        max_connections(share_of_descriptors(host.options.limits.max_connections)),
        tls(host.options.certificate ? server_context(*host.options.certificate) : nullptr),
        listener(loop, host.options.host, host.options.port),
        retry(loop),
        sweeper(loop) {
    host.large_bodies = std::make_shared<LargeBodies>(host.options.limits.max_untaken_bytes);
  }

  void wait_for_clients() {
    listener.wait([this] { accept_some(); });
  }

  // One client a turn would let the open connections' requests starve the queue of new ones.
  void accept_some() {
    ++batch;
    for (std::size_t taken = 0; taken <= max_connections / 4; ++taken) {
      const bool full = entries.size() >= max_connections;
      Connection* victim = full ? choose_victim() : nullptr;
      if (full && victim == nullptr) return accept_later();

      Listener::Accepted accepted = listener.accept();
      if (accepted.out_of_descriptors) {
        victim = choose_victim();
        if (victim == nullptr) return accept_later();
      } else if (!accepted.socket) {
        break;
      }
      if (victim != nullptr) {
        ++evicted;
        victim->close();
      }
      if (accepted.socket) admit(std::move(accepted));
    }
    wait_for_clients();
  }

  void accept_later() {
    retry.after(kAcceptRetry, [this] { wait_for_clients(); });
  }

  // Weighing each wait by its address's connections spares the hook, which is brief, and the
  // admin, who has few, from a flood out of one address or many.
  Connection* choose_victim() const {
    const SteadyTime now = std::chrono::steady_clock::now();
    Connection* victim = nullptr;
    Duration heaviest{};
    for (const auto& [connection, entry] : entries) {
      const Duration weight = connection->waited(now).value_or(0s) * *entry.from_same_address;
      if (weight > heaviest) {
        heaviest = weight;
        victim = connection;
      }
    }
    if (victim == nullptr) return nullptr;
    const Entry& entry = entries.at(victim);
    const bool has_been_read = entry.batch != batch;
    return has_been_read && *victim->waited(now) + entry.silent_in_queue >= kGrace ? victim
                                                                                   : nullptr;
  }

  void admit(Listener::Accepted accepted) {
    const std::int64_t& count = ++by_address[accepted.peer];
    const auto connection =
        std::make_shared<Connection>(host, std::move(accepted.socket), std::move(accepted.peer));
    entries.emplace(connection.get(), Entry{connection, &count, accepted.silent_for, batch});
    open = entries.size();
    if (!sweeper.pending()) sweeper.every(kSweepPeriod, [this] { sweep(); });
    connection->start(current_tls());
  }

  void forget(Connection& connection) {
    if (--by_address[connection.peer()] == 0) by_address.erase(connection.peer());
    entries.erase(&connection);
    open = entries.size();
    report_if_drained();
  }

  void report_if_drained() {
    if (entries.empty() && on_drained) host.mailbox.post(std::exchange(on_drained, {}));
  }

  // One timer for all the connections keeps timers off the path of each request.
  void sweep() {
    const SteadyTime now = std::chrono::steady_clock::now();
    for (const auto& connection : connections()) {
      if (connection->expire_if_late(now)) ++timed_out;
    }
    if (entries.empty()) sweeper.cancel();
  }

  // A copy, since closing one changes the table.
  Connection::Group connections() const {
    Connection::Group all;
    all.reserve(entries.size());
    for (const auto& [key, entry] : entries) all.push_back(entry.connection);
    return all;
  }

  TlsContext current_tls() {
    const std::lock_guard lock(tls_mutex);
    return tls;
  }

  Connection::Host host;
  std::size_t max_connections;
  std::mutex tls_mutex;
  TlsContext tls;
  Listener listener;
  Timer retry;
  Timer sweeper;
  std::unordered_map<Connection*, Entry> entries;
  std::unordered_map<std::string, std::int64_t> by_address;
  std::uint64_t batch = 0;
  Task on_drained;
  std::atomic<std::uint64_t> open = 0;
  std::atomic<std::uint64_t> evicted = 0;
  std::atomic<std::uint64_t> timed_out = 0;
};

Server::Server(Loop& loop, ServerOptions options, Handler handler)
    : impl_(std::make_unique<Impl>(loop, std::move(options), std::move(handler))) {
  impl_->wait_for_clients();
}

Server::~Server() {
  impl_->on_drained = {};
  impl_->host.large_bodies->stop_waiting();
  for (const auto& connection : impl_->connections()) connection->close();
}

std::uint16_t Server::port() const {
  return impl_->listener.port();
}

ServerCounts Server::counts() const {
  return {impl_->open, impl_->evicted, impl_->timed_out};
}

void Server::set_certificate(const Certificate& certificate) {
  TlsContext renewed = server_context(certificate);
  const std::lock_guard lock(impl_->tls_mutex);
  impl_->tls = std::move(renewed);
}

void Server::drain(Task done) {
  impl_->host.draining = true;
  impl_->host.large_bodies->stop_waiting();
  impl_->retry.cancel();
  // Clients in the kernel's queue believe that they are connected, and would be reset.
  for (std::size_t taken = 0; taken < impl_->max_connections; ++taken) {
    Listener::Accepted accepted = impl_->listener.accept();
    if (!accepted.socket) break;
    impl_->admit(std::move(accepted));
  }
  impl_->listener.close();
  for (const auto& connection : impl_->connections()) {
    if (connection->between_requests()) connection->close();
  }
  impl_->on_drained = std::move(done);
  impl_->report_if_drained();
}

}  // namespace bidgate::net
