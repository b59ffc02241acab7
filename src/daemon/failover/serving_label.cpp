#include "serving_label.h"

#include <utility>
#include "bidgate/config/config.h"
#include "bidgate/kube/paths.h"

namespace bidgate::daemon {

ServingLabel::ServingLabel(Context& context)
    : path_(kube::path_of("v1", "pods", context.config().failover->lease->name_space,
                          context.copy().pod)),
      retry_(context.loop()),
      api_("label", context.loop(), context.config().cluster.kubeconfig) {
  context.health().add("service", [this] {
    if (error_.empty()) return Finding::off();
    return Finding::fail("the standby cannot label its pod, so no order reaches it: " + error_);
  });
  patch();
}

void ServingLabel::set(bool serving) {
  serving_ = serving;
  if (!patching_) patch();
}

void ServingLabel::patch() {
  patching_ = true;
  const auto body = [serving = serving_] {
    return fmt::format(R"({{"metadata":{{"labels":{{"bidgate/serving":{}}}}}}})",
                       serving ? R"("true")" : "null");
  };
  api_.merge_patch(path_, body, [this, sent = serving_](const net::Fetched& answer) {
    error_ = error_of(answer, "pod");
    patching_ = !error_.empty() || sent != serving_;
    if (patching_) retry_.after(std::chrono::seconds(error_.empty() ? 0 : 1), [this] { patch(); });
  });
}

}  // namespace bidgate::daemon
