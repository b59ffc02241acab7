#include "remote.h"

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/model/input_error.h"

namespace bidgate::daemon {
namespace {

constexpr auto kTimeout = std::chrono::seconds(5);

}  // namespace

Remote::Remote(Context& context, const std::string& name, net::TlsOptions tls,
               std::size_t max_body_bytes)
    : context_(context), tls_(std::move(tls)), max_body_bytes_(max_body_bytes), thread_(name) {
  const auto sample = [this, name](double value) {
    return configured() ? std::vector<Sample>{{{{"source", name}}, value}} : std::vector<Sample>{};
  };
  context.figures().add({"bidgate_source_age_seconds", "Time since a source's last good answer.",
                         Figure::Type::Gauge, [this, sample] {
                           return sample(
                               std::chrono::duration<double>(context_.now() - since_).count());
                         }});
  context.figures().add({"bidgate_source_failures_total", "Fetches of a source that failed.",
                         Figure::Type::Counter,
                         [this, sample] { return sample(static_cast<double>(failures_)); }});
  thread_.start();
}

Remote::~Remote() {
  thread_.stop();
}

bool Remote::point_at(const std::string& url) {
  if (url == url_) return false;
  url_ = url;
  ++latest_fetch_;
  busy_ = false;
  error_.clear();
  since_ = context_.now();
  answered_ = false;
  return true;
}

void Remote::fetch(Reader read, net::Task failed) {
  busy_ = true;
  auto done = [this, id = ++latest_fetch_, read = std::move(read),
               failed = std::move(failed)](const net::Fetched& fetched) {
    std::string error;
    net::Task next = failed;
    try {
      if (fetched.ok()) {
        next = read(fetched.response.body);
      } else {
        error = fetched.error();
      }
    } catch (const InputError& unreadable) {
      error = unreadable.what();
    }
    context_.loop().post([this, id, error, next = std::move(next)] { finish(id, error, next); });
  };
  thread_.loop().post([this, url = url_, done = std::move(done)] {
    try {
      if (!client_) client_.emplace(thread_.loop(), tls_);
      call_ = client_->fetch(
          {.url = net::parse_url(url), .timeout = kTimeout, .max_body_bytes = max_body_bytes_},
          done);
    } catch (const InputError&) {
      // Health shows this to anyone, so it does not quote the URL.
      done({net::Failure{net::Failure::Kind::Unreachable, "it is not a usable URL"}});
    }
  });
}

void Remote::finish(std::uint64_t fetch, const std::string& error, const net::Task& next) {
  if (fetch != latest_fetch_) return;
  busy_ = false;
  error_ = error;
  if (error.empty()) {
    since_ = context_.now();
    answered_ = true;
  } else {
    ++failures_;
  }
  next();
}

bool Remote::stale() const {
  const config::Config& config = context_.config();
  const Duration max_age =
      std::max(config.cluster.max_staleness, 3 * config.provider.poll_interval);
  return configured() && (!answered_ || context_.now() - since_ > max_age);
}

}  // namespace bidgate::daemon
