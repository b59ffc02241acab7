#include "provider_refresher.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/config/config.h"
#include "bidgate/daemon/log.h"
#include "bidgate/kube/paths.h"
#include "bidgate/text/json_writer.h"
#include "bidgate/text/timestamp.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kRest = std::chrono::seconds(1);
constexpr Duration kMaxRest = std::chrono::seconds(15);

std::string annotation_patch(Time now) {
  text::JsonWriter json;
  json.begin_object().begin_object("metadata").begin_object("annotations");
  json.member("bidgate/refreshed", text::format_time(now));
  return json.end_object().end_object().end_object().take();
}

bool on_akash_node(const Pod& pod, const policy::ClusterView& view) {
  const auto node = std::ranges::find(view.nodes, pod.node, &policy::NodeView::name);
  // Cordoning a node strips its Akash labels.
  return node != view.nodes.end() && node->exclusion != Exclusion::NotAkash &&
         node->exclusion != Exclusion::Cordoned;
}

}  // namespace

ProviderRefresher::ProviderRefresher(Context& context)
    : context_(context),
      live_(context.config().cluster.snapshot.empty()),
      rest_(kRest),
      timer_(context.loop()),
      api_("refresh", context.loop(), context.config().cluster.kubeconfig) {
  context.health().add("refresh", [this] { return health(); });
  context.metrics().counter("bidgate_refreshes_total",
                            "Patches that made the provider rebuild its inventory.",
                            [this] { return static_cast<double>(patches_); });
  context.metrics().counter("bidgate_refresh_failures_total", "Such patches that failed.",
                            [this] { return static_cast<double>(failures_); });
  if (live_ && !enabled()) {
    log::warn(
        "provider.refresh_pod is not set, so the provider gets the room of a declined order back "
        "only when some pod changes");
  }
}

bool ProviderRefresher::enabled() const {
  return live_ && context_.config().provider.refresh_pod.has_value();
}

void ProviderRefresher::refresh() {
  wanted_ = true;
  if (!resting_) send();
}

void ProviderRefresher::send() {
  resting_ = std::exchange(wanted_, false) && enabled();
  if (!resting_) return;
  const auto [name_space, name] = pod();
  api_.merge_patch(
      kube::path_of("v1", "pods", name_space, name),
      [now = context_.now()] { return annotation_patch(now); },
      [this](const net::Fetched& answer) { finish(error_of(answer, "pod")); });
}

// The config is the main copy's, whose pod is on no working node while a standby stands in.
config::ObjectName ProviderRefresher::pod() const {
  config::ObjectName name = *context_.config().provider.refresh_pod;
  if (context_.copy().standby) name.name = context_.copy().pod;
  return name;
}

void ProviderRefresher::finish(std::string error) {
  const bool failed_again = !error.empty() && !error_.empty();
  rest_ = failed_again ? std::min(2 * rest_, kMaxRest) : kRest;
  error_ = std::move(error);
  ++(error_.empty() ? patches_ : failures_);
  if (!error_.empty()) wanted_ = true;
  timer_.after(rest_, [this] { send(); });
}

Finding ProviderRefresher::health() const {
  if (!enabled()) return Finding::off();
  constexpr std::string_view kHarm =
      "so the provider does not get back the room of declined orders";
  if (!error_.empty()) {
    return Finding::warn(fmt::format("cannot patch provider.refresh_pod, {}: {}", kHarm, error_));
  }
  const policy::ClusterView& view = context_.live_cluster().view();
  if (view.doubt.empty()) {
    const config::ObjectName name = pod();
    const auto found = context_.live_cluster().cluster().pods().find(name.name_space, name.name);
    if (!found || !on_akash_node(*found, view)) {
      return Finding::warn(fmt::format(
          "provider.refresh_pod does not run on a node with akash.network=true, {}", kHarm));
    }
  }
  return Finding::ok(fmt::format("refreshes so far: {}", patches_));
}

}  // namespace bidgate::daemon
