#include "rights.h"

#include <fmt/core.h>

#include "bidgate/text/json_writer.h"

namespace bidgate::setup {
namespace {

struct Right {
  std::string verb;
  std::string resource;  // With its group after a dot, as kubectl takes it.
  std::string name_space;
  std::string name;
};

std::vector<Right> admin_needs(const Releases& releases) {
  std::vector<Right> rights;
  for (const char* resource :
       {"statefulsets.apps", "deployments.apps", "services", "secrets", "configmaps",
        "serviceaccounts", "persistentvolumeclaims", "leases.coordination.k8s.io",
        "networkpolicies.networking.k8s.io", "roles.rbac.authorization.k8s.io",
        "rolebindings.rbac.authorization.k8s.io"}) {
    rights.push_back({"create", resource, releases.bidgate.name_space});
  }
  for (const char* resource :
       {"clusterroles.rbac.authorization.k8s.io", "clusterrolebindings.rbac.authorization.k8s.io",
        "priorityclasses.scheduling.k8s.io",
        "mutatingwebhookconfigurations.admissionregistration.k8s.io",
        "validatingadmissionpolicies.admissionregistration.k8s.io",
        "validatingadmissionpolicybindings.admissionregistration.k8s.io"}) {
    rights.push_back({"create", resource});
  }
  const std::string& name_space = releases.provider.name_space;
  rights.insert(rights.end(), {{"list", "secrets", name_space},
                               {"patch", "secrets", name_space},
                               {"patch", "configmaps", name_space}});
  return rights;
}

// Those without which it cannot bid. Its health shows a refresh that is refused.
std::vector<Right> daemon_needs(const Facts& facts) {
  std::vector<Right> rights;
  for (const char* resource : {"nodes", "namespaces", "pods"}) {
    rights.insert(rights.end(), {{"list", resource}, {"watch", resource}});
  }
  if (!facts.config.known() || !facts.config->failover) return rights;
  const auto& [name_space, name] = *facts.config->failover->lease;
  for (const char* verb : {"get", "patch"})
    rights.push_back({verb, "leases.coordination.k8s.io", name_space, name});
  return rights;
}

// With no account, it asks about the caller.
Strings lacking(Kubernetes& cluster, const std::vector<Right>& rights,
                const Release* account = nullptr) {
  Strings lacked;
  for (const auto& [verb, resource, name_space, name] : rights) {
    const std::size_t dot = resource.find('.');
    text::JsonWriter json;
    json.begin_object().begin_object("spec").begin_object("resourceAttributes");
    json.member("verb", verb).member("namespace", name_space).member("name", name);
    json.member("resource", resource.substr(0, dot));
    json.member("group", dot == std::string::npos ? "" : resource.substr(dot + 1)).end_object();
    if (account != nullptr) {
      json.member("user",
                  fmt::format("system:serviceaccount:{}:{}", account->name_space, account->name));
      json.begin_array("groups").value("system:authenticated").value("system:serviceaccounts");
      json.value("system:serviceaccounts:" + account->name_space).end_array();
    }
    const text::Value review = cluster.post(
        path_of("authorization.k8s.io/v1",
                account != nullptr ? "subjectaccessreviews" : "selfsubjectaccessreviews"),
        json.end_object().end_object().take());
    if (!text::Field(review)["status"]["allowed"].boolean()) {
      lacked.push_back(verb + ' ' + resource.substr(0, dot));
    }
  }
  return lacked;
}

}  // namespace

void read_rights(Kubernetes& cluster, Facts& facts) {
  Seen<text::Value> self;  // Kubernetes tells this from 1.28 on.
  self.see([&] {
    return cluster.post(path_of("authentication.k8s.io/v1", "selfsubjectreviews"), "{}");
  });
  if (self.known()) facts.user = text::Field(*self)["status"]["userInfo"]["username"].string_or("");
  const Release account{facts.releases.bidgate.name_space, facts.releases.bidgate_name()};
  const std::string daemon =
      fmt::format("system:serviceaccount:{}:{}", account.name_space, account.name);
  if (facts.is_at(Stage::InCluster) && !facts.user.empty()) {
    facts.has_daemons_credentials = facts.user == daemon || facts.user == daemon + "-standby";
  }

  facts.admin_lacks.see([&] {
    const bool may_do_all = lacking(cluster, {{"*", "*.*"}}).empty();
    return may_do_all ? Strings() : lacking(cluster, admin_needs(facts.releases));
  });
  facts.daemon_lacks.see([&] {
    if (facts.has_daemons_credentials) return lacking(cluster, daemon_needs(facts));
    if (*facts.stage != Stage::InCluster) throw InputError("give the daemon's --config");
    return lacking(cluster, daemon_needs(facts), &account);
  });
}

}  // namespace bidgate::setup
