"""`bidgate leases` and `bidgate unstrand`, followed as an admin would on a real control plane."""

import contextlib
import json
import os
import subprocess
import threading

import pytest

from support.builders import lease_namespace, node, order, pod
from support.daemon import run_bidgate
from support.health import wait_for_check
from support.kube_api import ApiError
from support.kube_programs import require_program
from support.leases import create_lease, run_lease
from support.openapi import described
from support.site import cpu_node, gpu_node
from support.waiting import wait_until

NUMBER = "akash.network/lease.id."


def numbers(dseq):
    return {f"{NUMBER}dseq": str(dseq), f"{NUMBER}gseq": "1", f"{NUMBER}oseq": "1"}


def lease_objects(dseq, node_name, **size):
    namespace = lease_namespace(f"lease-{dseq}", f"akash1owner{dseq}")
    namespace["metadata"]["labels"] |= numbers(dseq)
    return [namespace, pod("web", node_name, namespace=f"lease-{dseq}", lease=True, **size)]


def bidgate(daemon, *arguments):
    return run_bidgate(*arguments, "--url", daemon.url)


def run_miner(site, dseq, cpu):
    """A lease that the scheduler places with no advice, as before bidgate came."""
    (made,) = run_lease(site.api, order(cpu=cpu), f"akash1miner{dseq}", grace=0)
    site.api.patch(f"/api/v1/namespaces/{made['metadata']['namespace']}",
                   {"metadata": {"labels": numbers(dseq)}})


def leases_of(daemon):
    return {lease["dseq"]: lease for lease in described(daemon, "/v1/leases")["leases"]}


def add_node(site, added):
    site.api.create(added)
    wait_until(lambda: added["metadata"]["name"] in site.daemon.get("/v1/inventory").text)


@contextlib.contextmanager
def deleted_pods_ending(api):
    """In place of the kubelets."""
    done = threading.Event()

    def end_them():
        while not done.wait(0.1):
            for each in api.get("/api/v1/pods")["items"]:
                if "deletionTimestamp" in (meta := each["metadata"]):
                    with contextlib.suppress(ApiError):
                        api.delete(f"/api/v1/namespaces/{meta['namespace']}/pods/{meta['name']}")

    thread = threading.Thread(target=end_them)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture
def admin_shell(control_plane, tmp_path):
    folder = os.path.dirname(require_program("kubectl"))
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(tmp_path),
           "KUBECONFIG": str(control_plane.admin_kubeconfig)}

    def run(script):
        with deleted_pods_ending(control_plane.api):
            done = subprocess.run(["bash", "-ec", script], env=env, text=True, timeout=300,
                                  capture_output=True)
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize("steered", [True, False])
def test_unstrands_steps_free_the_gpus_that_it_promised(open_site, admin_shell, steered):
    site = open_site([gpu_node(1)], steered=False)
    if not steered:
        site.daemon.write_config(site.daemon.config | {"mode": "observe"})
        wait_until(lambda: site.daemon.json("/v1/inventory")["mode"] == "observe")
    for dseq, cpu in enumerate([32, 22, 20, 4], start=1):
        run_miner(site, dseq, cpu)
    add_node(site, node("cpu-1", cpu=60, memory="512Gi"))
    add_node(site, node("gpu-2", cpu=46, memory="512Gi", gpus=4, model="h100"))
    if steered:
        site.webhook.register(site.api)
    wait_until(lambda: set(leases_of(site.daemon)) == set("1234"))
    one_gpu = order(gpus=1, cpu=8, memory_gi=32)
    assert leases_of(site.daemon)["1"]["stranded_gpus"] == 4

    plan = described(site.daemon, "/v1/unstrand")
    assert (plan["stranded_gpus"], plan["freed_gpus"]) == (8, 8)
    assert [(step["action"], step["dseq"]) for step in plan["steps"]] == [
        ("move", "1"), ("move", "2"), ("close", "3")]
    printed = bidgate(site.daemon, "unstrand").stdout
    assert "3 steps can free 8 of 8 stranded GPUs" in printed
    moves, closure = printed[printed.index("# 1."):].split("# 3.")
    admin_shell(moves)
    assert "bid close --owner akash1miner3 --dseq 3 --gseq 1 --oseq 1" in closure
    site.api.delete_namespace(plan["steps"][2]["namespace_name"])

    wait_until(lambda: {dseq: lease["nodes"] for dseq, lease in leases_of(site.daemon).items()} ==
               {"1": ["cpu-1"], "2": ["cpu-1"], "4": ["gpu-1"]})
    wait_until(lambda: site.daemon.json("/v1/inventory")["totals"]["idle_gpus"] == 12)
    assert "No GPU is stranded" in bidgate(site.daemon, "unstrand").stdout
    assert plan["nodes"][0]["per_gpu"]["cpu_millis"] == 8000
    for tenant in range(8):
        decision = site.daemon.bid(one_gpu, f"akash1tenant{tenant}")
        assert decision["bid"] and not decision["reasons"]
        (made,) = run_lease(site.api, one_gpu, f"akash1tenant{tenant}")
        assert made["spec"]["nodeName"] == "gpu-1"
        wait_until(lambda: site.daemon.json("/v1/inventory")["totals"]["idle_gpus"] == 11 - tenant)


def test_a_drain_strands_the_lease_that_was_foretold_and_that_raises_the_alarm(
        open_site, admin_shell):
    site = open_site([gpu_node(1)])
    assert site.lease(order(gpus=2, cpu=8)) and site.lease(order(cpu=8))
    add_node(site, cpu_node(1))
    result = bidgate(site.daemon, "leases", "--drain", "gpu-1", "--json")
    stuck, fitting = json.loads(result.stdout)["leases"]
    assert result.returncode == 1
    described(site.daemon, "/v1/leases?drain=gpu-1")
    assert (stuck["gpus"], stuck["fits_elsewhere"], fitting["fits_elsewhere"]) == (2, False, True)
    wait_until(lambda: {each["price_from"] for each in site.daemon.json("/v1/leases")["leases"]} ==
               {"bid"})
    assert bidgate(site.daemon, "leases", "--drain", "cpu-1").returncode == 0

    admin_shell("kubectl drain gpu-1 --force")
    wait_until(lambda: [(each["owner"], each["nodes"], each["state"])
                        for each in site.daemon.json("/v1/leases")["leases"]] ==
               [(stuck["owner"], [], "no_node"), (fitting["owner"], ["cpu-1"], "starting")])
    assert "no node that takes leases has 2 a100" in bidgate(site.daemon, "leases").stdout
    wait_until(lambda: "\nbidgate_leases_without_node 1\n" in site.daemon.get("/metrics").text)
    assert stuck["owner"] not in wait_for_check(site.daemon, "leases", "1 paid lease")["message"]
    admin_shell("kubectl uncordon gpu-1")
    wait_for_check(site.daemon, "leases", "no paid lease")


def test_a_lease_that_never_finds_a_node_is_listed_first(open_site):
    site = open_site([cpu_node(1)])
    site.lease(order(cpu=100))
    create_lease(site.api, order(cpu=64), "akash1late")
    wait_until(lambda: site.daemon.json("/v1/leases")["totals"]["without_node"] == 1)
    assert described(site.daemon, "/v1/leases")["leases"][0]["owner"] == "akash1late"


def test_leases_are_paged_filtered_and_refused_clearly(start_daemon):
    nodes = [node(f"cpu-{number}", cpu=200, memory="512Gi") for number in range(60)]
    leases = [each for dseq in range(1, 5101) for each in lease_objects(dseq, f"cpu-{dseq % 60}")]
    daemon = start_daemon(objects=nodes + leases, token="secret-token-of-the-admin")
    assert daemon.get("/v1/leases", auth=False).status == 401
    assert daemon.get("/v1/unstrand", auth=False).status == 401

    def ask(*arguments):
        return bidgate(daemon, "leases", "--token", daemon.token, *arguments)

    listed = json.loads(ask("--json").stdout)
    assert sorted(int(each["dseq"]) for each in listed["leases"]) == list(range(1, 5101))
    assert "next" not in listed
    assert "1 lease with 0 GPUs" in ask("--owner", " AKASH1OWNER5100").stdout
    assert "85 leases" in ask("--node", "cpu-7").stdout
    for arguments, cause in [(["--drain", "cpu-99"], 'there is no node "cpu-99"'),
                             (["--drain", ""], "must name a node")]:
        refused = ask(*arguments)
        assert refused.returncode == 2 and cause in refused.stderr
    for query in ["limit=0", "limit=5001", "drian=cpu-1", "drain=cpu-1&node=cpu-2"]:
        assert daemon.get(f"/v1/leases?{query}").status == 400
