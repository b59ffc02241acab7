#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "bidgate/daemon/context.h"
#include "bidgate/net/client.h"

namespace bidgate::daemon {

// Gets one answer at a time for a source outside the cluster. Its owner calls it on the state
// thread; the connection and the parsing have a thread of their own, from the first fetch on.
class Fetcher {
 public:
  // Runs on that other thread, and returns what the state thread is to do with the body.
  // An InputError from it fails the fetch.
  using Reader = std::function<net::Task(const std::string& body)>;
  // The cause holds no URL, since health shows it to anyone.
  using Failed = std::function<void(const std::string& cause)>;

  Fetcher(net::Loop& loop, std::string name, net::TlsOptions tls = {});
  ~Fetcher();

  // Replaces the fetch under way. `request` is given its URL here.
  void fetch(const std::string& url, net::ClientRequest request, Reader read, Failed failed);
  // The callbacks of the fetch under way never come.
  void cancel();
  bool busy() const { return busy_; }

 private:
  net::Loop& loop_;
  const std::string name_;
  const net::TlsOptions tls_;
  std::uint64_t latest_fetch_ = 0;
  bool busy_ = false;

  std::optional<net::LoopThread> thread_;
  std::optional<net::Client> client_;  // These two belong to that thread.
  net::Call call_;
};

struct SourceMetrics {
  bool configured = false;
  Duration age{};  // Of the last good answer.
  std::uint64_t failures = 0;
};

// Offers a source's age and failures to /metrics, labelled with its name, while it is configured.
void add_source_metrics(Metrics& metrics, const std::string& name,
                        const std::function<SourceMetrics()>& read);

}  // namespace bidgate::daemon
