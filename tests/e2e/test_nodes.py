"""Nodes and pods from the field: two vendors, time slices, missing labels and waiting pods."""

import json

import pytest
import yaml

from support.builders import (CAPABILITIES, codes, lease_namespace, node, order, pod, service,
                              snapshot)
from support.daemon import run_bidgate
from support.health import wait_for_check
from support.openapi import described
from support.sdl import sdl_document

HOSTNAME = "kubernetes.io/hostname"
RDMA = "rdma/rdma_shared_device_ib"


def offering(made, amounts):
    made["status"]["allocatable"] |= {name: str(amount) for name, amount in amounts.items()}
    return made


def two_vendors():
    return offering(node("both", gpus=1, model="l40",
                         labels={f"{CAPABILITIES}.gpu.vendor.amd.model.mi210": "1"}),
                    {"amd.com/gpu": 1})


def one_card_of(vendor):
    made = service(gpus=1)
    model = {"nvidia": "l40", "amd": "mi210"}[vendor]
    made["gpu"]["attributes"]["vendor"] = {vendor: {"model": model}}
    return order(made)


def per_replica(daemon):
    return {row["model"]: row["max_per_replica"] for row in daemon.json("/v1/capacity")["gpus"]}


def check(daemon, document):
    return described(daemon, "/v1/check", yaml.safe_dump(document))["groups"][0]


@pytest.mark.parametrize("busy, idle", [("nvidia", "amd"), ("amd", "nvidia")])
def test_one_vendors_card_is_sold_while_the_others_is_in_use(start_daemon, busy, idle):
    running = pod("web", "both", namespace="old", lease=True)
    running["spec"]["containers"][0]["resources"]["limits"][f"{busy}.com/gpu"] = "1"
    daemon = start_daemon(objects=[two_vendors(), lease_namespace("old"), running])
    assert per_replica(daemon) == {"l40": int(idle == "nvidia"), "mi210": int(idle == "amd")}
    assert daemon.health()["gpu_models"]["status"] == "ok"
    assert codes(daemon.bid(one_card_of(busy))) == ["no_capacity"]
    assert daemon.bid(one_card_of(idle))["bid"]
    assert codes(daemon.bid(one_card_of(idle))) == ["no_capacity"]


def test_a_replay_sells_each_vendors_card_once(tmp_path):
    (tmp_path / "cluster.json").write_text(json.dumps(snapshot([two_vendors()])))
    (tmp_path / "bidgate.yaml").write_text("cluster: {snapshot: cluster.json}\n")
    lines = [json.dumps({"at": at, "order": one_card_of(vendor), "lasts": 3600})
             for at, vendor in enumerate(["amd", "amd", "nvidia"])]
    result = run_bidgate("replay", "--config", "bidgate.yaml", "--orders", "-", "--json",
                         stdin="\n".join(lines), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["bids"] == 2


def test_time_slices_go_to_separate_replicas(start_daemon):
    daemon = start_daemon(objects=[offering(node("t4", gpus=1, model="t4"), {"nvidia.com/gpu": 4})])
    assert per_replica(daemon) == {"t4": 1}
    assert codes(daemon.bid(order(gpus=2, model="t4"))) == ["no_capacity"]
    answer = check(daemon, sdl_document(gpus=2, models=["t4"]))
    assert "at most 1, since its GPUs must be separate cards" in answer["notes"][0]
    assert answer["suggestions"][0]["message"] == "split `web`: 2 replicas of 1 GPU fit"
    assert daemon.bid(order(gpus=1, model="t4", count=4))["bid"]


def test_health_and_the_inventory_show_gpus_that_have_no_label(start_daemon):
    daemon = start_daemon(objects=[
        offering(node("bare"), {"nvidia.com/gpu": 8}), node("labelled", gpus=2),
        offering(node("half", gpus=2), {"amd.com/gpu": 1}),
        offering(node("nameless", labels={f"{CAPABILITIES}.gpu.vendor.nvidia.model.": "1"}),
                 {"nvidia.com/gpu": 1})])
    warning = daemon.health()["gpu_labels"]
    assert warning["status"] == "warn" and "10 GPUs on 3 nodes cannot be sold" in warning["message"]
    nodes = described(daemon, "/v1/inventory")["nodes"]
    assert {each["name"]: each.get("unlabelled_gpus") for each in nodes} == {
        "bare": 8, "half": 1, "labelled": None, "nameless": 1}
    assert per_replica(daemon) == {"a100": 2}


@pytest.mark.parametrize("listed, status", [({"beta2": 1}, "warn"), ({"beta3": 0}, "ok")])
def test_health_names_a_storage_class_that_the_provider_does_not_list(
        start_daemon, start_provider, listed, status):
    nodes = [node("disks", classes=["beta3", "ram"])]
    provider = start_provider(nodes, listed)
    daemon = start_daemon({"provider": {"status_url": provider.server.url}}, nodes)
    found = wait_for_check(daemon, "storage_classes", "class")
    assert found["status"] == status
    if status == "warn":
        assert "class beta3," in found["message"] and "akash.network=true" in found["message"]


def test_a_waiting_system_pod_takes_room_only_on_the_node_that_it_will_get(start_daemon):
    def waiting(name, cpu=4, nominated=None, **spec):
        made = pod(f"for-{name}", None, cpu, namespace="kube-system")
        made["spec"] |= spec
        made["status"]["nominatedNodeName"] = nominated
        return made

    by_name = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
        "nodeSelectorTerms": [{"matchFields": [
            {"key": "metadata.name", "operator": "In", "values": ["daemon"]}]}]}}}
    expected = {"daemon": 4, "host": 4, "alias": 4, "nominee": 2, "small": 0, "unselected": 0}
    nodes = [node(name, 8, labels={HOSTNAME: "short"} if name == "alias" else {})
             for name in expected]
    daemon = start_daemon(objects=[
        *nodes, waiting("daemon", affinity=by_name),
        waiting("host", nodeSelector={HOSTNAME: "host"}),
        waiting("alias", nodeSelector={HOSTNAME: "short"}),
        pod("victim", "nominee", 6), waiting("nominee", nominated="nominee"),
        waiting("small", 9, nodeSelector={HOSTNAME: "small"}), waiting("anywhere"),
        waiting("unselected", nodeSelector={HOSTNAME: "unselected", "disk": "ssd"}),
        waiting("gone", nodeSelector={HOSTNAME: "gone"})])
    assert {each["name"]: each["pending"]["cpu_millis"] // 1000
            for each in daemon.json("/v1/inventory")["nodes"]} == expected
    assert codes(daemon.bid(order(cpu=6, count=3))) == ["no_capacity"]
    assert daemon.bid(order(cpu=6, count=2))["bid"]


def test_a_check_places_by_architecture_and_interconnect_group(start_daemon):
    amd64 = {"kubernetes.io/arch": "amd64"}
    daemon = start_daemon(objects=[
        offering(node("a", gpus=8, labels=amd64), {RDMA: 63}), node("b", gpus=8, labels=amd64),
        offering(node("c", gpus=8, labels=amd64), {RDMA: 63})])

    def asking(count, cpu=None, gpu=None):
        document = sdl_document(gpus=1, count=count)
        resources = document["profiles"]["compute"]["web"]["resources"]
        resources["cpu"]["attributes"] = cpu
        resources["gpu"]["attributes"] |= gpu or {}
        document["profiles"]["placement"]["anywhere"]["attributes"] = {
            "capabilities/gpu-interconnect": "true"}
        return check(daemon, document)

    assert asking(2, {"arch": "amd64"}, {"interconnect": []})["bid"]
    assert "another CPU architecture" in asking(1, {"arch": "arm64"})["reasons"][0]["message"]
    three = asking(3, gpu={"interconnect": {"group": "pair0"}})
    assert "a node of its own" in three["reasons"][0]["message"]
    assert three["suggestions"][0]["order"]["resources"][0]["count"] == 2


def test_a_check_says_what_it_assumed_of_a_service_with_no_architecture(start_daemon):
    def notes(architecture, attributes=None):
        document = sdl_document()
        document["profiles"]["compute"]["web"]["resources"]["cpu"]["attributes"] = attributes
        daemon = start_daemon(objects=[node("a", labels={"kubernetes.io/arch": architecture})])
        answer = check(daemon, document)
        assert answer["bid"]
        return " ".join(answer["notes"])

    assert "assumed to run on any, as the provider assumes. There are arm64" in notes("arm64")
    assert notes("arm64", {"arch": "arm64"}) == notes("amd64") == ""
