"""The hook is not told where a lease's pods may run, so steering must read that from the pods."""

from support.builders import OWNER, lease_namespace, node, order, service
from support.leases import Webhook, pod_template, preferred_node
from support.waiting import wait_until

ARCH = "kubernetes.io/arch"
GROUP = "akash.network/interconnect-group"
RDMA = "rdma/rdma_shared_device_ib"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def gpu_node(name, gpus, rdma=None):
    made = node(name, cpu=64, gpus=gpus, labels={ARCH: "amd64"})
    if rdma:
        for room in ("capacity", "allocatable"):
            made["status"][room][rdma] = "63"
    return made


def in_a_group(template):
    template["metadata"]["labels"][GROUP] = "pair0"
    template["spec"]["containers"][0]["resources"]["limits"][RDMA] = "1"
    template["spec"]["affinity"]["podAntiAffinity"] = {REQUIRED: [{
        "labelSelector": {"matchLabels": {GROUP: "pair0"}},
        "topologyKey": "kubernetes.io/hostname"}]}


def on_arm(template):
    terms = template["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]
    terms[0]["matchExpressions"].append({"key": ARCH, "operator": "In", "values": ["arm64"]})


def in_the_east(template):
    template["spec"]["nodeSelector"] = {"zone": "east"}


def test_each_pod_prefers_a_node_that_the_scheduler_gives_it(control_plane, start_daemon, tmp_path):
    api, webhook = control_plane.api, Webhook(tmp_path)
    # Holds go to the smallest nodes, which none of the pods can use.
    api.create(node("small", cpu=8, labels={ARCH: "amd64"}),
               node("arm", cpu=32, labels={ARCH: "arm64"}),
               node("east", cpu=48, labels={ARCH: "amd64", "zone": "east"}),
               gpu_node("plain", 3), gpu_node("roce", 4, "rdma/rdma_shared_device_eth"),
               *(gpu_node(f"ib-{number}", 8, RDMA) for number in range(3)))
    control_plane.start_controller_manager()
    control_plane.start_scheduler()
    daemon = start_daemon({
        "cluster": {"kubeconfig": str(control_plane.kubeconfig(tmp_path / "kubeconfig"))},
        "webhook": webhook.config})
    webhook.register(api)

    def nodes_of_lease(constrain, *services):
        namespace = constrain.__name__.replace("_", "-")
        assert daemon.bid(order(*services))["bid"]
        api.create(lease_namespace(namespace, OWNER))
        for index, each in enumerate(services):
            template = pod_template(namespace, f"web{index}", each)
            constrain(template)
            api.create({"apiVersion": "apps/v1", "kind": "Deployment",
                        "metadata": {"name": f"web{index}", "namespace": namespace},
                        "spec": {"replicas": each["count"], "template": template,
                                 "selector": {"matchLabels": template["metadata"]["labels"]}}})

        def bound_pods():
            pods = api.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
            bound = sum("nodeName" in each["spec"] for each in pods)
            return bound == sum(each["count"] for each in services) and pods

        pods = wait_until(bound_pods, f"the pods of {namespace}")
        nodes = [each["spec"]["nodeName"] for each in pods]
        assert [preferred_node(each) for each in pods] == nodes
        return sorted(nodes)

    assert nodes_of_lease(in_a_group, service(gpus=1, count=2), service(cpu=2, gpus=1)) == [
        "ib-0", "ib-1", "ib-2"]
    assert nodes_of_lease(on_arm, service(count=2)) == ["arm", "arm"]
    assert nodes_of_lease(in_the_east, service()) == ["east"]
    wait_until(lambda: daemon.json("/v1/inventory")["totals"]["held"]["pods"] == 0,
               "the holds to end")
