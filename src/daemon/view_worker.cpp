#include "bidgate/daemon/view_worker.h"

#include <optional>
#include <utility>

namespace bidgate::daemon {
namespace {

constexpr std::size_t kMaxWaitingForView = 64;

}  // namespace

ViewWorker::ViewWorker(std::string name, net::Loop& listener, net::Loop& state,
                       LiveCluster& live_cluster, Duration max_age_per_node)
    : listener_(listener),
      state_(state),
      live_cluster_(live_cluster),
      max_age_per_node_(max_age_per_node),
      queue_(kMaxWaitingForView),
      worker_(std::move(name), 1) {}

bool ViewWorker::answer(const std::string& client, const net::Responder& respond, Work work,
                        std::string_view busy) {
  const std::optional<Job> refused = queue_.push(client, {respond, std::move(work)});
  if (refused) refused->respond(net::retry_later(503, busy));
  if (!working_) start_next();
  return !refused;
}

void ViewWorker::start_next() {
  std::optional<Job> next = queue_.pop();
  working_ = next.has_value();
  if (!next) return;
  state_.post([this, job = std::move(*next)]() mutable {
    auto copy = live_cluster_.copy(max_age_per_node_ * std::ssize(live_cluster_.view().nodes));
    worker_.submit([this, taken = std::move(job), copy = std::move(copy)]() mutable {
      auto response = net::answer_or_problem([&] { return taken.work(*copy); });
      copy.reset();  // A large answer may have to wait.
      if (response) taken.respond(std::move(*response));
      listener_.post([this] { start_next(); });
    });
  });
}

}  // namespace bidgate::daemon
