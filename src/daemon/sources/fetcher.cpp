#include "fetcher.h"

#include <utility>

#include "bidgate/model/input_error.h"

namespace bidgate::daemon {
namespace {

net::Task next_step(const net::Fetched& fetched, const Fetcher::Reader& read,
                    const Fetcher::Failed& failed) {
  if (!fetched.ok()) return [failed, cause = fetched.error()] { failed(cause); };
  try {
    return read(fetched.response.body);
  } catch (const InputError& unreadable) {
    return [failed, cause = std::string(unreadable.what())] { failed(cause); };
  }
}

}  // namespace

Fetcher::Fetcher(net::Loop& loop, std::string name, net::TlsOptions tls)
    : loop_(loop), name_(std::move(name)), tls_(std::move(tls)) {}

Fetcher::~Fetcher() {
  if (thread_) thread_->stop();
}

void Fetcher::fetch(const std::string& url, net::ClientRequest request, Reader read,
                    Failed failed) {
  if (!thread_) thread_.emplace(name_).start();
  busy_ = true;
  auto done = [this, id = ++latest_fetch_, read = std::move(read),
               failed = std::move(failed)](const net::Fetched& fetched) {
    loop_.post([this, id, next = next_step(fetched, read, failed)] {
      if (id != latest_fetch_) return;
      busy_ = false;
      next();
    });
  };
  net::Loop& own_loop = thread_->loop();
  own_loop.post(
      [this, &own_loop, url, request = std::move(request), done = std::move(done)]() mutable {
        try {
          if (!client_) client_.emplace(own_loop, tls_);
          request.url = net::parse_url(url);
          call_ = client_->fetch(std::move(request), done);
        } catch (const InputError&) {
          done({net::Failure{net::Failure::Kind::Unreachable, "its URL cannot be used"}});
        }
      });
}

void Fetcher::cancel() {
  ++latest_fetch_;
  if (std::exchange(busy_, false) && thread_) thread_->loop().post([this] { call_.cancel(); });
}

void add_source_metrics(Metrics& metrics, const std::string& name,
                        const std::function<SourceMetrics()>& read) {
  const auto samples = [name, read](auto value_of) {
    return [name, read, value_of] {
      const SourceMetrics source = read();
      if (!source.configured) return std::vector<Sample>{};
      return std::vector<Sample>{{{{"source", name}}, value_of(source)}};
    };
  };
  metrics.add({"bidgate_source_age_seconds", "Time since the source last gave a good answer.",
               Metric::Type::Gauge, samples([](const SourceMetrics& source) {
                 return std::chrono::duration<double>(source.age).count();
               })});
  metrics.add(
      {"bidgate_source_failures_total", "Fetches that gave no good answer.", Metric::Type::Counter,
       samples([](const SourceMetrics& source) { return static_cast<double>(source.failures); })});
}

}  // namespace bidgate::daemon
