"""Leases made as the provider makes them, and bidgate's place on the cluster that runs them."""

import base64
import contextlib
import http.client
import itertools
import json
import ssl

from support.authority import Authority
from support.builders import CAPABILITIES, lease_namespace, pod
from support.control_plane import RBAC, READER
from support.waiting import free_port, wait_until

REFRESH_POD = "/api/v1/namespaces/default/pods/bidgate-0"
IMAGE = "example.invalid/app:1"
_numbers = itertools.count(1)


def pod_template(namespace, name, service):
    requests = {"cpu": f"{service['cpu']}m", "memory": str(service["memory"]),
                "ephemeral-storage": str(service["storage"][0]["size"])}
    required = [{"key": "akash.network", "operator": "In", "values": ["true"]}]
    if gpus := service["gpu"]["units"]:
        requests["nvidia.com/gpu"] = str(gpus)
        model = service["gpu"]["attributes"]["vendor"]["nvidia"]["model"]
        required.append({"key": f"{CAPABILITIES}.gpu.vendor.nvidia.model.{model}",
                         "operator": "Gt", "values": ["0"]})
    return {
        "metadata": {"labels": {"akash.network": "true", "akash.network/namespace": namespace,
                                "akash.network/manifest-service": name}},
        "spec": {
            "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
                "nodeSelectorTerms": [{"matchExpressions": required}]}}},
            "containers": [{"name": name, "image": IMAGE,
                            "resources": {"requests": requests, "limits": requests}}],
        },
    }


def create_lease(api, order, owner, grace=None):
    """A namespace, then at once a Deployment for each service. Returns the namespace's name."""
    namespace = f"lease-{next(_numbers)}"
    api.create(lease_namespace(namespace, owner))
    for index, service in enumerate(order["resources"]):
        template = pod_template(namespace, f"web{index}", service)
        template["spec"]["terminationGracePeriodSeconds"] = grace
        api.create({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": f"web{index}", "namespace": namespace},
            "spec": {"replicas": service["count"], "template": template,
                     "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
                     "selector": {"matchLabels": template["metadata"]["labels"]}},
        })
    return namespace


def run_lease(api, order, owner, grace=None):
    """Creates a lease, and returns its pods once each is bound."""
    namespace = create_lease(api, order, owner, grace)
    replicas = sum(service["count"] for service in order["resources"])

    def bound_pods():
        pods = api.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
        return sum("nodeName" in each["spec"] for each in pods) == replicas and pods

    return wait_until(bound_pods, f"the pods of {namespace}")


def preferred_node(lease_pod):
    affinity = lease_pod["spec"].get("affinity", {}).get("nodeAffinity", {})
    terms = affinity.get("preferredDuringSchedulingIgnoredDuringExecution")
    return terms and terms[-1]["preference"]["matchFields"][0]["values"][0]


def allow_refresh(api):
    """Lets bidgate's user patch its own pod, and no other."""
    metadata = {"name": "bidgate-refresh", "namespace": "default"}
    common = {"apiVersion": f"{RBAC}/v1", "metadata": metadata}
    forbid_refresh(api)
    api.create(
        {**common, "kind": "Role", "rules": [{"apiGroups": [""], "resources": ["pods"],
                                              "resourceNames": ["bidgate-0"], "verbs": ["patch"]}]},
        {**common, "kind": "RoleBinding", "subjects": [{"kind": "User", "name": READER}],
         "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": metadata["name"]}})


def forbid_refresh(api):
    for kind in ("rolebindings", "roles"):
        api.delete(f"/apis/{RBAC}/v1/namespaces/default/{kind}/bidgate-refresh")


def create_refresh_pod(api, node_name):
    api.create(pod("bidgate-0", node_name, cpu=0, memory="0"))
    allow_refresh(api)


class Webhook:
    """The webhook's files and port. `config` is its section of bidgate's config."""

    def __init__(self, folder, secret="0123456789abcdef0123456789abcdef"):
        self.authority = Authority(folder)
        self.cert_file, self.key_file = self.authority.issue("webhook")
        self.port = free_port()
        self.secret = secret
        self.path = f"/mutate/{secret}" if secret else "/mutate"
        self.config = {"listen": f"127.0.0.1:{self.port}", "cert_file": str(self.cert_file),
                       "key_file": str(self.key_file)}
        if secret:
            secret_file = self.cert_file.with_name("secret")
            secret_file.write_text(secret + "\n")
            self.config["secret_file"] = str(secret_file)

    def connect(self):
        tls = ssl.create_default_context(cafile=self.authority.certificate)
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=tls, timeout=60)

    def call(self, body, path=None, method="POST"):
        """The answer's status and text."""
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, (path or self.path) + "?timeout=5s",
                               body if isinstance(body, bytes) else json.dumps(body))
            response = connection.getresponse()
            return response.status, response.read().decode()

    def register(self, api):
        """As the chart does, but by URL. Returns once the API server calls it."""
        api.create({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": f"bidgate-{self.port}"},
            "webhooks": [{
                "name": "steer.bidgate.akash.network", "admissionReviewVersions": ["v1"],
                "failurePolicy": "Ignore", "sideEffects": "NoneOnDryRun", "timeoutSeconds": 30,
                "clientConfig": {
                    "url": f"https://127.0.0.1:{self.port}{self.path}",
                    "caBundle": base64.b64encode(self.authority.certificate.read_bytes()).decode()},
                "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
                           "resources": ["pods"]}],
                "objectSelector": {"matchExpressions": [
                    {"key": "akash.network/manifest-service", "operator": "Exists"}]},
            }],
        })
        dry_run, probe = "/api/v1/namespaces/default/pods?dryRun=All", pod("probe", "", lease=True)
        wait_until(lambda: preferred_node(api.request("POST", dry_run, probe)), "its first call")
