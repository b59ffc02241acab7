#include "bidgate/daemon/report_worker.h"

#include <future>
#include <stdexcept>
#include <utility>

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxReportsWaiting = 16;
constexpr std::size_t kMaxReportsKept = 8;
constexpr std::size_t kLargestReportKept = kMebibyte;
// A slow report is used again for this many times as long as it took to make.
constexpr std::int64_t kReuseFactor = 20;
constexpr Duration kSlowReport = std::chrono::milliseconds(100);
// This many take the state thread about as long as one bid does on a large cluster.
constexpr std::size_t kPodsAtOnce = 64;

std::vector<RunningLease> some_leases_after(const Lease& last, const cluster::Cluster& cluster) {
  std::vector<RunningLease> some;
  std::size_t pods = 0;
  for (const Lease* lease : cluster.leases().after(last)) {
    pods += some.emplace_back(cluster.running(*lease)).pods.size() + 1;
    if (pods >= kPodsAtOnce) break;
  }
  return some;
}

}  // namespace

ReportWorker::ReportWorker(std::string name, Context& context)
    : context_(context), worker_(std::move(name), kMaxReportsWaiting) {}

ReportWorker::~ReportWorker() {
  stopping_ = true;
  worker_.stop();
}

void ReportWorker::answer(const net::Responder& respond, std::function<net::Response()> work,
                          std::string reuse_as) {
  const bool taken = submit([this, respond, work = std::move(work), key = std::move(reuse_as)] {
    try {
      respond(key.empty() ? work() : made_or_kept(work, key));
    } catch (const std::exception& error) {
      respond(net::problem(503, error.what()));
    }
  });
  if (!taken) respond(net::retry_later(503, "too many reports are waiting"));
}

bool ReportWorker::submit(net::Task work) {
  return worker_.submit([this, work = std::move(work)] {
    try {
      work();
    } catch (const std::exception&) {
      if (!stopping_) throw;
    }
  });
}

net::Response ReportWorker::made_or_kept(const std::function<net::Response()>& work,
                                         const std::string& key) {
  const Time start = context_.clock().now();
  std::erase_if(kept_, [&](const auto& entry) { return entry.second.until < start; });
  if (const auto kept = kept_.find(key); kept != kept_.end()) return kept->second.response;
  net::Response response = work();
  const Duration took = context_.clock().now() - start;
  if (took >= kSlowReport && kept_.size() < kMaxReportsKept &&
      response.body.size() <= kLargestReportKept) {
    kept_.emplace(key, Kept{response, start + took * kReuseFactor});
  }
  return response;
}

void ReportWorker::stop_if_asked() const {
  if (stopping_) throw std::runtime_error("the daemon is stopping");
}

std::function<void(double)> ReportWorker::progress() const {
  return [this](double /*part*/) { stop_if_asked(); };
}

// Features are destroyed after the loop has stopped, so a task that is given up on never runs.
void ReportWorker::on_state_thread(const net::Task& ask) const {
  const auto task = std::make_shared<std::packaged_task<void()>>(ask);
  std::future<void> done = task->get_future();
  context_.loop().post([task] { (*task)(); });
  while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) stop_if_asked();
  done.get();
}

EachRunningLease ReportWorker::running_leases() const {
  return [this](const auto& visit) {
    for (Lease last;;) {
      std::vector<RunningLease> some;
      on_state_thread([&] { some = some_leases_after(last, context_.live_cluster().cluster()); });
      if (some.empty()) return;
      for (const RunningLease& running : some) visit(running);
      last = std::move(some.back().lease);
    }
  };
}

}  // namespace bidgate::daemon
