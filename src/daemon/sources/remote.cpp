#include "remote.h"

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"

namespace bidgate::daemon {
namespace {

constexpr auto kTimeout = std::chrono::seconds(5);

}  // namespace

Remote::Remote(Context& context, const std::string& name, net::TlsOptions tls,
               std::size_t max_body_bytes)
    : context_(context),
      max_body_bytes_(max_body_bytes),
      fetcher_(context.loop(), name, std::move(tls)) {
  add_source_metrics(context.metrics(), name, [this] {
    return SourceMetrics{configured(), context_.now() - since_, failures_};
  });
}

bool Remote::point_at(const std::string& url) {
  if (url == url_) return false;
  url_ = url;
  fetcher_.cancel();
  error_.clear();
  since_ = context_.now();
  answered_ = false;
  return true;
}

void Remote::fetch(Fetcher::Reader read, net::Task failed) {
  fetcher_.fetch(
      url_, {.timeout = kTimeout, .max_body_bytes = max_body_bytes_},
      [this, read = std::move(read)](const std::string& body) -> net::Task {
        return [this, next = read(body)] {
          error_.clear();
          since_ = context_.now();
          answered_ = true;
          next();
        };
      },
      [this, failed = std::move(failed)](const std::string& cause) {
        error_ = cause;
        ++failures_;
        failed();
      });
}

bool Remote::stale() const {
  const config::Config& config = context_.config();
  const Duration max_age =
      std::max(config.cluster.max_staleness, 3 * config.provider.poll_interval);
  return configured() && (!answered_ || context_.now() - since_ > max_age);
}

}  // namespace bidgate::daemon
