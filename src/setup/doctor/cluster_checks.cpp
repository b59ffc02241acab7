// Whether the cluster lets bidgate do its work: rights, the webhook and the scheduler.

#include <fmt/format.h>

#include "bidgate/text/strings.h"
#include "checks.h"

namespace bidgate::setup {

Outcome check_admin_rights(const Facts& facts) {
  if (facts.admin_lacks->empty()) return fine("you may install bidgate and switch the hook");
  if (facts.has_daemons_credentials)
    throw InputError("these are the daemon's rights, not an admin's");
  return Finding{
      *facts.stage == Stage::NotInstalled ? Verdict::Fail : Verdict::Warn,
      fmt::format("you may not {}. A cluster's admin can allow it", some_of(*facts.admin_lacks)),
      {"kubectl create clusterrolebinding bidgate-installer --clusterrole cluster-admin --user " +
       (facts.user.empty() ? "\"${KUBE_USER:?}\"" : text::shell_word(facts.user))}};
}

Outcome check_daemon_rights(const Facts& facts) {
  if (facts.is_at(Stage::NotInstalled) && !facts.has_daemons_credentials) return std::nullopt;
  if (facts.daemon_lacks->empty()) return fine("the daemon has the rights that it needs");
  Finding finding{
      Verdict::Fail, "the daemon may not " + some_of(*facts.daemon_lacks), {repair(facts)}};
  if (!facts.is_at(Stage::InCluster) && !facts.user.empty()) {
    finding.cure = {
        "kubectl create clusterrole bidgate-host --verb list,watch --resource "
        "nodes,namespaces,pods",
        "kubectl create clusterrolebinding bidgate-host --clusterrole bidgate-host --user " +
            text::shell_word(facts.user)};
  }
  return finding;
}

Outcome check_webhook(const Facts& facts) {
  const std::optional<Registration>& registered = *facts.registration;
  if (registered && registered->failure_policy != "Ignore") {
    return Finding{
        Verdict::Fail,
        "its failurePolicy is not Ignore, so no lease can start while bidgate is down",
        {fmt::format(
            "kubectl patch mutatingwebhookconfiguration {} --type json -p "
            R"('[{{"op":"replace","path":"/webhooks/0/failurePolicy","value":"Ignore"}}]')",
            facts.releases.bidgate_name())}};
  }
  if (*facts.stage == Stage::NotInstalled) return std::nullopt;
  if (*facts.stage == Stage::OnHost) throw InputError("on a host, its registration is your own");
  const std::optional<Registration>& right = *facts.right_registration;
  const auto unsteered = [&](std::string_view cause, std::string_view flags = "") {
    return Finding{Verdict::Warn,
                   fmt::format("lease pods are not steered, since {}", cause),
                   {fmt::format("{}{}", repair(facts), flags)}};
  };
  if (!right)
    return unsteered("the webhook is off, or has no Secret", " --set webhook.enabled=true");
  if (!registered) return unsteered("the webhook is not registered");
  if (registered->ca != right->ca) return unsteered("the registration's CA is not the Secret's");
  if (registered->path != right->path) return unsteered("the registration has another secret");
  return fine("it is registered with the Secret's CA and secret, and lets pods start without it");
}

Outcome check_scheduler(const Facts& facts) {
  const std::size_t nodes = facts.nodes->size();
  if (nodes <= kMostUnsampledNodes) {
    return fine(
        fmt::format("with up to {} nodes, the scheduler scores them all", kMostUnsampledNodes));
  }
  constexpr std::string_view kAdvice =
      "It needs `percentageOfNodesToScore: 100`, as in docs/steering.md#above-100-nodes";
  if (!facts.scheduler.known()) {
    const std::string& why = facts.scheduler.why_not();
    return Finding{
        Verdict::Unknown,
        fmt::format("not checked: {}. With {} nodes, it may score only a sample. {}. On a "
                    "control-plane node, this shows whether that is set",
                    why.empty() ? facts.why_no_cluster : why, nodes, kAdvice),
        {"sudo grep -rs percentageOfNodesToScore /etc/kubernetes /etc/rancher"}};
  }
  const auto& [percentage, config_map] = *facts.scheduler;
  if (percentage >= 100) return fine("the scheduler's config has it score every node");
  return Finding{Verdict::Warn,
                 fmt::format("the scheduler scores only a sample of the {} nodes, so pods miss the "
                             "nodes planned for them. {}",
                             nodes, kAdvice),
                 {config_map.empty()
                      ? "sudoedit /etc/kubernetes/manifests/kube-scheduler.yaml"
                      : "kubectl -n kube-system edit configmap " + text::shell_word(config_map)}};
}

}  // namespace bidgate::setup
