"""What /v1/inventory, /health and `bidgate status` say of storage, and of nodes in trouble."""

import time

from support.builders import GI, codes, node, order, pod
from support.daemon import run_bidgate
from support.kube_api import path_of
from support.openapi import described
from support.waiting import wait_until


def status(daemon):
    result = run_bidgate("status", "--url", daemon.url)
    assert result.returncode == 0, result.stderr
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_storage(start_daemon, start_provider):
    nodes = [node("a", classes=["beta2", "beta3", "ram"]), node("b", classes=["beta3"])]
    provider = start_provider(nodes, {"beta3": 500 * GI, "beta1": GI})
    daemon = start_daemon({"provider": {"status_url": provider.server.url}}, nodes)
    wait_until(lambda: "persistent_storage" in daemon.json("/v1/inventory"))

    classes = described(daemon, "/v1/inventory")["storage_classes"]
    assert [(one["name"], one["nodes"], one.get("free_bytes"), "trouble" in one)
            for one in classes] == [
        ("beta1", 0, GI, True), ("beta2", 1, None, True), ("beta3", 2, 500 * GI, False)]
    lines = status(daemon)
    assert "beta3 2 500Gi" in lines and f"beta2 1 unknown {classes[1]['trouble']}" in lines

    alone = start_daemon({"reserve": {"update_headroom": {"ephemeral_storage": "10Gi"}}}, nodes)
    assert alone.bid(order(storage_gi=100))["bid"]
    lines = status(alone)
    assert "ephemeral 2 1.95Ti of which 100Gi held and 20Gi reserved" in lines
    assert "beta3 2 unknown set provider.status_url to see it" in lines


def test_the_totals_bar_keeps_one_nodes_reserve_off_anothers_room(start_daemon):
    daemon = start_daemon({"reserve": {"per_idle_gpu": {"cpu": 8}}}, [
        node("starved", 64, gpus=8), pod("miner", "starved", 56), node("empty", 64)])
    parts = daemon.json("/v1/inventory")["totals"]["parts"]
    assert [parts[name]["cpu_millis"] for name in ("used", "reserved", "open")] == [
        56_000, 8_000, 64_000]
    assert status(daemon)[1].startswith("* 2 of 2 eligible [#######~........] 56/128")


def test_nodes_that_fail_one_by_one(control_plane, start_daemon, tmp_path):
    api = control_plane.api
    gpu, tiny, spare = node("gpu", gpus=4), node("tiny", pods=1), node("spare")
    api.create(gpu, tiny, spare)
    kubeconfig = control_plane.kubeconfig(tmp_path / "kubeconfig")
    daemon = start_daemon({"cluster": {"kubeconfig": str(kubeconfig)}})

    def wait_for_troubles(**expected):
        def found():
            nodes = described(daemon, "/v1/inventory")["nodes"]
            return {one["name"]: [each["code"] for each in one["troubles"]]
                    for one in nodes if one["troubles"]}
        wait_until(lambda: found() == expected, found)
        assert daemon.json("/v1/inventory")["totals"]["troubled_nodes"] == len(expected)
        return described(daemon, "/health")

    api.create(pod("agent", "tiny"))
    api.patch(path_of(gpu) + "/status", {"status": {"allocatable": {"nvidia.com/gpu": "1"}}})
    assert wait_for_troubles(gpu=["dead_gpus"], tiny=["no_pod_slots"])["bidding"]
    assert daemon.health()["inventory"]["message"] == "2 nodes can take leases"
    lines = status(daemon)
    assert lines[1].endswith(" 1 idle") and lines[2].endswith("dead_gpus, 1 idle")
    assert lines[4].endswith("no_pod_slots")
    assert lines[-2].startswith("gpu: 3 of 4 GPUs dead")
    assert lines[-1] == "tiny: no pod slots: the kubelet's limit of 1 pod is reached"

    for made in (gpu, spare):
        api.patch(path_of(made), {"spec": {"unschedulable": True}})
    health = wait_for_troubles(gpu=["cordoned", "dead_gpus"], spare=["cordoned"],
                               tiny=["no_pod_slots"])
    why = "no node can take a lease: 2 are cordoned, 1 is out of pod slots"
    assert (health["status"], health["bidding"], health["why_not_bidding"]) == ("warn", False, why)
    assert status(daemon)[-1] == f"Not bidding: {why}."
    assert codes(daemon.bid(order())) == ["no_capacity"]

    api.patch(path_of(spare), {"spec": {"unschedulable": False}})
    assert wait_for_troubles(gpu=["cordoned", "dead_gpus"], tiny=["no_pod_slots"])["bidding"]
    assert daemon.bid(order())["bid"]


def test_a_flood_of_health_requests_gets_few_fresh_answers_from_a_large_cluster(start_daemon):
    daemon = start_daemon({"log_level": "warn"}, [node(f"n{at}") for at in range(2500)])
    seen = []
    started = time.monotonic()
    while len(seen) < 60:
        daemon.bid(order(cpu=100), owner="")
        seen.append(daemon.json("/health")["last_order"])
    assert len(set(seen)) <= 4 * (time.monotonic() - started + 2) + 1


def test_a_full_cluster_is_well_and_a_paused_one_is_not_and_neither_bids(start_daemon):
    daemon = start_daemon({}, [node("n", 4), pod("p", "n", 4)])
    full = daemon.json("/health")
    assert (daemon.health()["inventory"]["status"], full["bidding"]) == ("ok", False)
    assert full["why_not_bidding"] == "no node can take a lease: 1 is full"

    paused = start_daemon({"mode": "paused"}, [node("n")], wait="/livez")
    why = described(paused, "/health", status=503)["why_not_bidding"]
    assert why.startswith("paused") and status(paused)[-1] == f"Not bidding: {why}."
