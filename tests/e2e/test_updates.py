"""Tenants update their leases, through the real controllers and the real scheduler.

With -s, these print the delays that docs/steering.md gives.
"""

import time

import pytest

from support.builders import codes, lease_namespace, node, order, service
from support.health import wait_for_check
from support.leases import pod_template
from support.site import cpu_node, each_profile, gpu_node
from support.waiting import wait_until

MINER = order(cpu=32, memory_gi=4)


class Tenant:
    """Its lease has one pod. There is no kubelet, so a deleted pod stays until end()."""

    def __init__(self, api, pod, workload="deployments/web0"):
        self.api, self.old = api, pod
        self.namespace = pod["metadata"]["namespace"]
        self.node = pod["spec"]["nodeName"]
        self._workload = f"/apis/apps/v1/namespaces/{self.namespace}/{workload}"
        self._path = f"/api/v1/namespaces/{self.namespace}/pods/{pod['metadata']['name']}"
        api.patch(f"{self._path}/status", {"status": {
            "phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})

    def update(self, **spec):
        self.api.patch(self._workload, {"spec": spec | {
            "template": {"metadata": {"annotations": {"version": "2"}}}}})

    def wait_until_stopping(self):
        wait_until(lambda: "deletionTimestamp" in self.api.get(self._path)["metadata"],
                   "the old pod's deletion")

    def end(self):
        self.api.delete(self._path)

    def new_node(self):
        pods = self.api.get(f"/api/v1/namespaces/{self.namespace}/pods")["items"]
        return next((each["spec"].get("nodeName") for each in pods
                     if each["metadata"]["uid"] != self.old["metadata"]["uid"]), None)


def lease(site, wanted, grace=None):
    return Tenant(site.api, *site.lease(wanted, grace))


def reviews_refused(site):
    line = 'bidgate_admissions_total{result="asked_to_wait"} '
    return int(site.daemon.get("/metrics").text.split(line)[1].split()[0])


@each_profile
def test_miners_that_take_30_s_to_stop_return_to_their_own_node(open_site, profile):
    site = open_site([cpu_node(1), gpu_node(1)], profile)
    tenants = [lease(site, MINER) for _ in range(4)]
    assert {tenant.node for tenant in tenants} == {"cpu-1"}
    for tenant in tenants:
        tenant.update()
        tenant.wait_until_stopping()
    stop_by = time.monotonic() + 30

    def grace_is_over():
        assert not any(tenant.new_node() for tenant in tenants)
        return time.monotonic() >= stop_by

    wait_until(grace_is_over)
    ended = time.monotonic()
    for tenant in tenants:
        tenant.end()

    def all_placed():
        assert not site.daemon.bid(MINER, owner="")["bid"]
        return all(tenant.new_node() for tenant in tenants)

    wait_until(all_placed, "the new pods")
    print(f"\n{profile}: all four placed {time.monotonic() - ended:.2f} s after the old ones' end")
    assert [tenant.new_node() for tenant in tenants] == ["cpu-1"] * 4
    assert site.lease(order(gpus=8, cpu=64, memory_gi=256))


@each_profile
def test_an_update_keeps_its_kind_of_card(open_site, profile):
    site = open_site([node("gpu-1", cpu=80, memory="512Gi", gpus=8, ram="40Gi"),
                      node("gpu-2", cpu=80, memory="512Gi", gpus=2, ram="80Gi")], profile)
    wanted = order(gpus=1, cpu=8, memory_gi=32)
    wanted["resources"][0]["gpu"]["attributes"]["vendor"]["nvidia"]["ram"] = "80Gi"
    first = lease(site, wanted)
    first.update()
    assert wait_until(first.new_node, "a pod on the spare card") == "gpu-2"
    assert reviews_refused(site) == 0
    first.end()
    wait_until(lambda: site.free_cpu() == 152_000, "the old pod's end")

    second = lease(site, wanted)
    second.update()
    wait_until(lambda: reviews_refused(site), "a wait, with no card to spare")
    second.wait_until_stopping()
    second.end()
    assert wait_until(second.new_node, "the new pod") == "gpu-2"


@each_profile
@pytest.mark.parametrize("trouble", ["bidgate stops", "the old pod never ends", "it surges"])
def test_an_update_completes_whatever_happens(open_site, profile, trouble):
    site = open_site([node("cpu-1", cpu=34), gpu_node(1)], profile)
    tenant = lease(site, MINER, grace=1 if trouble == "the old pod never ends" else 100)
    surge = {"strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}
    tenant.update(**surge if trouble == "it surges" else {})
    wait_until(lambda: reviews_refused(site), "the wait")
    if trouble == "bidgate stops":
        site.daemon.stop()
    assert wait_until(tenant.new_node, "the new pod") == "gpu-1"


def test_a_statefulsets_room_is_kept_while_it_has_no_pod(open_site, control_plane):
    site = open_site([node("cpu-1", cpu=34), gpu_node(1)])
    template = pod_template("stateful", "db", service(cpu=32))
    site.api.create(lease_namespace("stateful"), {
        "apiVersion": "apps/v1", "kind": "StatefulSet",
        "metadata": {"name": "db", "namespace": "stateful"},
        "spec": {"template": template, "selector": {"matchLabels": template["metadata"]["labels"]}},
    })
    pods = "/api/v1/namespaces/stateful/pods"
    bound = wait_until(lambda: [each for each in site.api.get(pods)["items"]
                                if "nodeName" in each["spec"]], "its pod")
    tenant = Tenant(site.api, *bound, "statefulsets/db")
    tenant.update()
    tenant.wait_until_stopping()

    control_plane.stop("kube-controller-manager")
    tenant.end()
    wait_until(lambda: site.free_cpu() == 114_000, "the old pod's end")
    assert codes(site.daemon.bid(MINER, owner="")) == ["gpu_reserve"]
    control_plane.start_controller_manager()
    assert wait_until(tenant.new_node, "the new pod") == "cpu-1"


def test_a_confidential_lease_is_known_as_ours(open_site):
    site = open_site([cpu_node(1), cpu_node(2)])
    site.api.delete("/apis/node.k8s.io/v1/runtimeclasses/kata-qemu-snp")
    site.api.create({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "kata",
                     "metadata": {"name": "kata-qemu-snp"},
                     "overhead": {"podFixed": {"cpu": "1", "memory": "2Gi"}}})
    assert site.provider.offer(site.daemon, order(cpu=4, memory_gi=8), "akash1secret").bid
    template = pod_template("secret", "web", service(cpu=3.9, memory_gi=8 - 1 / 16))
    template["spec"]["runtimeClassName"] = "kata-qemu-snp"
    template["spec"]["containers"].append({
        "name": "akash-attestation-sidecar", "image": "example.invalid/sidecar",
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}}})
    template["metadata"] |= {"name": "web", "namespace": "secret"}
    site.api.create(lease_namespace("secret", "akash1secret"),
                    {"apiVersion": "v1", "kind": "Pod"} | template)

    wait_for_check(site.daemon, "steering", "0 of the last 1 steered")
    totals = site.daemon.json("/v1/inventory")["totals"]
    assert (totals["used"]["cpu_millis"], totals["held"]["cpu_millis"]) == (4910, 0)
    assert all(check["status"] == "ok" for check in site.daemon.health().values())
