#include "bidgate/daemon/report_worker.h"

#include <future>
#include <stdexcept>
#include <utility>

#include "allocator.h"

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxReportsWaiting = 16;
constexpr std::size_t kMaxReportsKept = 8;
constexpr std::size_t kLargestReportKept = kMebibyte;
// A slow report is used again for this many times as long as it took to make.
constexpr std::int64_t kReuseFactor = 20;
constexpr Duration kSlowReport = std::chrono::milliseconds(100);
// A quicker one has used little memory.
constexpr Duration kLargeReport = std::chrono::milliseconds(20);
// In leases looked at. This takes the state thread about as long as a bid does on a large cluster.
constexpr std::size_t kWorkAtOnce = 256;
constexpr std::size_t kWorkOfAPod = 8;

bool may_be_wanted(const cluster::PodTable::LeaseLoad& load, const NodeTest& wanted) {
  return load.seats.empty() || std::ssize(load.seats) < load.total.get().pods ||
         std::ranges::any_of(
             load.seats,
             [&](const cluster::PodTable::Seat& seat) {
               return seat.node == nullptr ? wanted("") : wanted(*seat.node);
             });
}

// Moves `last` on, or empties it at the end.
std::vector<RunningLease> some_leases_after(std::optional<Lease>& last,
                                            const cluster::Cluster& cluster,
                                            const NodeTest& wanted) {
  std::vector<RunningLease> some;
  std::size_t work = 0;
  for (const Lease* lease : cluster.leases().after(*last)) {
    if (!wanted || may_be_wanted(cluster.pods().load_of(lease->namespace_name), wanted)) {
      work += some.emplace_back(cluster.running(*lease)).pods.size() * kWorkOfAPod;
    }
    if (++work >= kWorkAtOnce) {
      last = *lease;
      return some;
    }
  }
  last.reset();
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
    const Time start = context_.clock().now();
    try {
      // glibc keeps a heap for each thread, and passes on that of one that has ended. So with a
      // thread each, reports take turns in one heap, and do not each leave their own behind.
      const auto make = [&] { return key.empty() ? work() : made_or_kept(work, key); };
      respond(std::async(std::launch::async, make).get());
    } catch (const std::exception& error) {
      respond(net::problem(503, error.what()));
    }
    if (context_.clock().now() - start >= kLargeReport) give_back_free_pages();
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

std::shared_ptr<const ViewCopy> ReportWorker::view() const {
  std::shared_ptr<const ViewCopy> copy;
  on_state_thread([&] { copy = context_.live_cluster().copy(); });
  return copy;
}

EachRunningLease ReportWorker::running_leases(NodeTest wanted) const {
  return [this, wanted = std::move(wanted)](const auto& visit) {
    for (std::optional<Lease> last = Lease{}; last;) {
      std::vector<RunningLease> some;
      on_state_thread(
          [&] { some = some_leases_after(last, context_.live_cluster().cluster(), wanted); });
      for (const RunningLease& running : some) visit(running);
    }
  };
}

}  // namespace bidgate::daemon
