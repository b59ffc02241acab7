"""`bidgate plan`: where DaemonSets, architectures and interconnect groups let pods go."""

import pytest
import yaml

from support.builders import node, pod
from support.kube_objects import GPU_LABEL, write_snapshot
from support.plans import bought, planner_in, workload
from support.sdl import linked, profile, sdl_of

C4 = {"name": "c4", "cpu": 4, "memory": "16Gi", "usd_per_hour": 1}
C8 = {"name": "c8", "cpu": 8, "memory": "32Gi", "usd_per_hour": 1.9}
G1 = C8 | {"name": "g1", "gpus": 1, "gpu_model": "a100", "usd_per_hour": 10}
G8 = G1 | {"name": "g8", "cpu": 64, "gpus": 8, "usd_per_hour": 12}


@pytest.fixture
def plan(tmp_path):
    return planner_in(tmp_path)


def catalog(*types, **keys):
    return yaml.safe_dump({"node_types": list(types)} | keys)


def affinity(*terms):
    """A term is a list of (key, operator, value...)."""
    written = [{"matchExpressions": [{"key": key, "operator": how, "values": values}
                                     for key, how, *values in term]} for term in terms]
    return {"affinity": {"nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": written}}}}


def selector(key, value="true"):
    return {"nodeSelector": {key: value}}


def with_spec(item, spec):
    item["spec"]["template"]["spec"] |= spec
    return item


def agent(spec, gpus=0):
    return with_spec(workload(cpu=2, memory="1Gi", gpus=gpus, kind="DaemonSet", name="agent"), spec)


WEB = workload(1, 3, "1Gi", 0)


def test_a_daemon_set_for_gpu_nodes_costs_nothing_on_others(plan):
    demand = [WEB, agent(selector("nvidia.com/gpu.present"))]
    answer = plan(demand, catalog=catalog(C4, C8))
    assert bought(answer) == {"c4": 1}
    assert answer["use"]["cpu_millis"]["requested"] == 3000
    assert "only GPU types are taken to have these labels: nvidia.com" in answer["notes"][0]


@pytest.mark.parametrize("spec, on_cpu_types, on_gpu_types", [
    ({}, True, True),
    ({"tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}, True, True),
    (selector("kubernetes.io/os", "linux"), True, True),
    (selector("akash.network"), True, True),
    (selector("kubernetes.io/os", "windows"), False, False),
    (selector("kubernetes.io/arch", "arm64"), False, False),
    (selector("node-role.kubernetes.io/control-plane", ""), False, False),
    (selector("node-role.kubernetes.io/worker", ""), True, True),
    (selector("allow-nvdp"), False, True),
    (selector("kubernetes.io/hostname", "node1"), False, False),
    ({"nodeName": "node1"}, False, False),
    (selector("node.kubernetes.io/instance-type", "c4"), True, False),
    (selector("nvidia.com/gpu.deploy.device-plugin"), False, True),
    (selector("amd.com/gpu.present"), False, False),
    (selector("pool", "gpu"), False, True),
    (selector(GPU_LABEL + "a100", "1"), False, True),
    (selector(GPU_LABEL + "h100", "1"), False, False),
    (selector("rack", "east"), True, False),
    (selector("site", "home"), True, True),
    (affinity([("feature.node.kubernetes.io/pci-10de.present", "In", "true")], []), False, True),
    (affinity([("nvidia.com/gpu.present", "DoesNotExist")]), True, False),
    (affinity([("nvidia.com/gpu.present", "NotIn", "true")]), True, False),
    (affinity([("eks.amazonaws.com/compute-type", "NotIn", "fargate")]), True, True),
    (affinity([("rack", "Exists")], [(GPU_LABEL + "a100", "Gt", "0")]), True, True),
    (affinity([("rack", "Exists"), ("disks", "Gt", "2")]), False, False),
    (affinity([("disks", "Lt", "3")]) | selector("site", "home"), True, False),
], ids=range(26))
def test_a_daemon_set_costs_only_where_it_would_run(plan, spec, on_cpu_types, on_gpu_types):
    types = catalog(C4 | {"labels": {"rack": "east", "disks": 2}}, G1, labels={"site": "home"})
    for gpus, runs in ((0, on_cpu_types), (1, on_gpu_types)):
        answer = plan([workload(1, 1, "1Gi", gpus), agent(spec)], catalog=types)
        assert bought(answer) == {"g1" if gpus else "c4": 1}
        assert answer["use"]["cpu_millis"]["requested"] == (3000 if runs else 1000)
        assert ("run on no type" in str(answer["notes"])) == (not on_cpu_types and not on_gpu_types)


def test_a_daemon_set_that_needs_a_gpu_leaves_other_types_alone(plan):
    assert bought(plan([WEB, agent({}, gpus=1)], catalog=catalog(C4, C8))) == {"c4": 1}


def test_a_daemon_sets_pods_in_a_dump_count_once_a_node(plan):
    def running(name, spec):
        made = pod(name, f"node-of-{name}", 2)
        made["metadata"]["ownerReferences"] = [{"kind": "DaemonSet", "name": "agent"}]
        made["spec"] |= affinity([]) | spec
        required = next(iter(made["spec"]["affinity"]["nodeAffinity"].values()))
        required["nodeSelectorTerms"] = [{"matchFields": [
            {"key": "metadata.name", "operator": "In", "values": [f"node-of-{name}"]}]}]
        return made

    def dump(spec, *more):
        items = [WEB, *(running(name, spec) for name in "abcdef"), *more]
        return plan([{"kind": "List", "items": items}], catalog=catalog(C4, C8))

    assert bought(dump({})) == {"c8": 1}
    assert "known only by their pods" in dump({})["notes"][0]
    assert bought(dump(selector("gpu"))) == {"c4": 1}
    itself = agent(affinity([("gpu", "Exists")]))
    itself["metadata"]["namespace"] = "default"
    assert bought(dump({}, itself)) == {"c4": 1}


@pytest.mark.parametrize("spec, cause", [
    (affinity([("gpu", "Equals", "true")]), "operator"),
    ({"nodeselector": {"gpu": "true"}}, 'did you mean "nodeSelector"'),
])
def test_a_daemon_sets_bad_selector_is_named(plan, spec, cause):
    assert cause in plan([WEB, agent(spec)], catalog=catalog(C4), code=2)


@pytest.mark.parametrize("demand", [
    lambda arch: sdl_of(profile(arch)),
    lambda arch: [with_spec(workload(1, 1, "1Gi", 0), selector("kubernetes.io/arch", arch))],
], ids=["sdl", "manifest"])
def test_a_pod_gets_a_type_of_its_architecture(plan, demand):
    types = catalog(C4, C8 | {"labels": {"kubernetes.io/arch": "arm64"}})
    assert bought(plan(demand("arm64"), catalog=types)) == {"c8": 1}
    answer = plan(demand("amd64"), catalog=catalog(C4 | {"arch": "arm64"}, C8))
    assert bought(answer) == {"c8": 1} and "taken to be amd64" in answer["notes"][-1]
    assert "no type has `arch: arm64`" in plan(demand("arm64"), catalog=catalog(C4), code=2)


def test_a_pod_that_names_no_architecture_takes_any_with_a_note(plan):
    answer = plan(sdl_of(profile()), catalog=catalog(C4 | {"arch": "arm64"}, C8))
    assert bought(answer) == {"c4": 1} and "name no architecture" in answer["notes"][0]


def groups(count):
    return sdl_of(*(linked({"group": f"g{at}"}) for at in range(count)), count=2)


def grouped_pods():
    made = workload(3, 1, "1Gi", 1)
    made["spec"]["template"]["metadata"] = {"labels": {"akash.network/interconnect-group": "a"}}
    return [made]


@pytest.mark.parametrize("demand, nodes, at_least", [
    (sdl_of(profile(gpus=1), count=2), 1, 1),
    (sdl_of(linked([]), count=2), 2, 2),
    (sdl_of(linked(), linked(cpu=2), profile(gpus=1), count=2), 4, 4),
    (sdl_of(linked(), count=2) + "---\n" + sdl_of(linked(), count=2), 2, 2),
    (groups(3), 2, 2),
    (groups(4), 4, 2),
    (grouped_pods(), 3, 3),
], ids=["none", "one service", "two services", "two orders", "three", "four", "manifest"])
def test_an_interconnect_group_takes_distinct_nodes(plan, demand, nodes, at_least):
    answer = plan(demand, catalog=catalog(G8))
    assert bought(answer) == {"g8": nodes}
    assert answer["lower_bound_usd_per_hour"] == str(12 * at_least)
    assert ("at most 3 interconnect groups" in str(answer["notes"])) == (nodes > at_least)


def test_the_catalogue_says_which_types_have_an_interconnect(plan):
    demand = sdl_of(linked(), count=2)
    answer = plan(demand, catalog=catalog(G1, G8))
    assert bought(answer) == {"g1": 2} and "leaves out `interconnect`" in answer["notes"][0]
    answer = plan(demand, catalog=catalog(G1, G8 | {"interconnect": True}))
    assert bought(answer) == {"g8": 2} and not answer["notes"]
    assert "`interconnect: true`" in plan(demand, catalog=catalog(G1 | {"interconnect": False}),
                                          code=2)


def having(made, amounts):
    made["status"]["allocatable"] |= amounts
    return made


RDMA = {"rdma/rdma_shared_device_ib": "63"}
ARM = {"kubernetes.io/arch": "arm64"}
MI210 = {GPU_LABEL.replace("nvidia", "amd") + "mi210": "1"}


@pytest.mark.parametrize("demand, nodes, in_free_room, note", [
    (sdl_of(linked(), count=3), [having(node("a", gpus=8), RDMA), node("b", gpus=8)], 1, ""),
    (sdl_of(linked(), count=3), [node("a", gpus=8)], 0, "no RDMA units"),
    (sdl_of(profile("amd64"), profile("arm64"), profile()), [node("a", labels=ARM)], 2, ""),
    (sdl_of(profile(gpus=1), count=2),
     [having(node("a", gpus=1, labels=MI210), {"amd.com/gpu": "1"})], 1, "mix GPUs"),
], ids=["group", "no rdma", "architecture", "two vendors"])
def test_todays_nodes_take_only_what_would_run_there(plan, tmp_path, demand, nodes, in_free_room,
                                                     note):
    today = write_snapshot(tmp_path / "today.json", nodes)
    answer = plan(demand, "--cluster", today, catalog=catalog(G8, C4 | {"arch": "arm64"}))
    assert answer["pods_in_free_room"] == in_free_room and note in str(answer["notes"])
