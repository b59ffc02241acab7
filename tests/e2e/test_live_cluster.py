"""The hook's answers follow a real API server, which the daemon reads with a read-only role."""

import base64
import subprocess

import pytest

from support.builders import OWNER, codes, lease_namespace, node, order, pod
from support.churn import Churn
from support.fresh_count import count_in, fresh_count
from support.kube_api import path_of
from support.kube_objects import write_kubeconfig
from support.waiting import wait_until

FLOOR_AND_HEADROOM = {"per_idle_gpu": {"cpu": 8, "memory": "32Gi", "adaptive": True},
                      "update_headroom": {"cpu": 2, "memory": "5%"}}


@pytest.fixture
def follow(control_plane, start_daemon, tmp_path):
    def start(user=None, **config):
        kubeconfig = control_plane.kubeconfig(tmp_path / "kubeconfig", user)
        return start_daemon({"cluster": {"kubeconfig": str(kubeconfig)}, **config})
    return start


def expect(daemon, cpu, code=None):
    """Waits for the hook to bid, or to decline with the code. With no owner it holds nothing."""
    def answered():
        result = daemon.hook(order(cpu=cpu), owner="")
        return result.returncode == 1 and code in result.stderr if code else result.returncode == 0
    wait_until(answered, lambda: f"{code or 'a bid'} for {cpu} CPU\n{daemon.log()}")


def test_a_miner_that_would_starve_idle_gpus_is_declined_and_the_gpu_order_gets_a_bid(
        control_plane, follow):
    control_plane.api.create(node("gpu-1", cpu=96, memory="512Gi", gpus=8),
                             pod("system", "gpu-1", cpu=26))
    daemon = follow(reserve=FLOOR_AND_HEADROOM)

    miner = daemon.hook(order(cpu=16, memory_gi=4))
    assert (miner.returncode, miner.stdout) == (1, "")
    assert "8 idle a100" in miner.stderr

    trainer = daemon.hook(order(cpu=12, memory_gi=32, gpus=1))
    assert trainer.returncode == 0, trainer.stderr
    # 12 x 1.60 + 32 x 0.80 + 0.02 + 0.05 + 100 USD a month, over 429,909 blocks.
    assert trainer.stdout.strip() == "336.978291"


def test_the_reserve_learns_from_leases_as_they_come_and_keeps_it_over_a_restart(
        control_plane, follow):
    api = control_plane.api
    api.create(node("gpu-1", cpu=192, memory="1Ti", gpus=8))
    daemon = follow(reserve={"per_idle_gpu": {"adaptive": True}}, journal={"path": "journal.db"})
    expect(daemon, 160)

    pods = [pod("web", "gpu-1", 24, "16Gi", 1, f"lease-{at}", lease=True) for at in range(5)]
    api.create(*(lease_namespace(f"lease-{at}", f"akash1tenant{at}") for at in range(5)), *pods)
    wait_until(lambda: "5 owners" in daemon.json("/v1/inventory")["reserves"][0]["why"], "leases")
    for at in range(5):
        api.delete_namespace(f"lease-{at}")
    wait_until(lambda: daemon.json("/v1/inventory")["totals"]["idle_gpus"] == 8, "idle GPUs")

    daemon.stop()
    daemon.start()
    # 5 leases of 24 CPU against a start that weighs as 10 of 4 make 10.7 for each GPU.
    assert daemon.json("/v1/inventory")["reserves"][0]["per_gpu"]["cpu_millis"] == 10_700


def test_answers_follow_pods_that_are_created_resized_finished_and_deleted(control_plane, follow):
    api = control_plane.api
    api.create(node("n", cpu=8))
    daemon = follow()
    expect(daemon, 8)

    web = pod("web", "n", cpu=4)
    api.create(web)
    expect(daemon, 5, "no_capacity")
    expect(daemon, 4)

    six = {"requests": {"cpu": "6"}, "limits": {"cpu": "6"}}
    api.patch(path_of(web) + "/resize",
              {"spec": {"containers": [{"name": "web", "resources": six}]}})
    expect(daemon, 3, "no_capacity")
    expect(daemon, 2)

    job = pod("job", "n", cpu=2)
    api.create(job)
    expect(daemon, 1, "no_capacity")
    api.patch(path_of(job) + "/status", {"status": {"phase": "Succeeded"}})
    expect(daemon, 2)

    api.delete(path_of(web))
    expect(daemon, 8)


def test_answers_follow_a_node_that_joins_is_cordoned_and_leaves(control_plane, follow):
    api = control_plane.api
    api.create(pod("early", "n", cpu=2))
    daemon = follow()
    expect(daemon, 1, "no_capacity")

    api.create(node("n", cpu=8))
    expect(daemon, 6)
    expect(daemon, 7, "no_capacity")
    api.patch("/api/v1/nodes/n", {"spec": {"unschedulable": True}})
    expect(daemon, 1, "no_capacity")
    api.patch("/api/v1/nodes/n", {"spec": {"unschedulable": False}})
    expect(daemon, 6)
    api.delete("/api/v1/nodes/n")
    expect(daemon, 1, "no_capacity")


def test_a_lease_counts_against_the_owner_of_its_namespace(control_plane, follow):
    control_plane.api.create(node("n", cpu=64), lease_namespace("lease", OWNER),
                             pod("web", "n", cpu=8, namespace="lease", lease=True))
    daemon = follow(limits={"per_owner": {"cpu": 8}})
    assert codes(daemon.bid(order())) == ["owner_limit"]
    assert daemon.bid(order(), owner="akash1other")["bid"]
    control_plane.api.delete_namespace("lease")
    wait_until(lambda: daemon.bid(order())["bid"], "the lease to end")


def test_mixed_gpu_models_are_a_warning_that_names_no_node(control_plane, follow):
    t4 = {"akash.network/capabilities.gpu.vendor.nvidia.model.t4": "1"}
    control_plane.api.create(node("plain", gpus=2), node("hybrid", gpus=2, labels=t4))
    daemon = follow()
    check = daemon.health()["gpu_models"]
    assert check["status"] == "warn" and "1 node with mixed GPU models" in check["message"]
    assert "hybrid" not in daemon.get("/health").text


def test_a_client_certificate_with_an_ec_key_and_a_chain_as_k3s_writes_it(control_plane, follow):
    authority = control_plane.client_authority
    certificate, key = authority.issue("bidgate-reader")
    chain = certificate.read_bytes() + authority.certificate.read_bytes()
    control_plane.api.create(node("n"))
    expect(follow({"client-certificate-data": base64.b64encode(chain).decode(),
                   "client-key-data": base64.b64encode(key.read_bytes()).decode()}), 1)


@pytest.mark.parametrize("host, options, trusted", [
    ("localhost", {}, False),
    ("127.0.0.1", {"tls-server-name": "another"}, False),
    ("localhost", {"tls-server-name": "kubernetes"}, True),
    ("localhost", {"insecure-skip-tls-verify": True}, True),
])
def test_the_servers_name_is_verified(control_plane, start_daemon, tmp_path, host, options,
                                      trusted):
    cluster = {"server": f"https://{host}:{control_plane.port}",
               "certificate-authority": str(control_plane.ca_file), **options}
    path = write_kubeconfig(tmp_path / "kubeconfig", cluster, {"token": control_plane.reader_token})
    daemon = start_daemon(env={"KUBECONFIG": f"{tmp_path}/absent:{path}"}, wait="/livez")
    wanted = "watching" if trusted else "TLS"
    wait_until(lambda: wanted in daemon.health()["kubernetes"]["message"], daemon.log)
    assert daemon.get("/health").status == (200 if trusted else 503)


def test_inside_a_pod_the_service_account_is_used(control_plane, start_daemon, tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "mount", "-t", "tmpfs", "none", "/var/run"]).returncode != 0:
        pytest.skip("no mount namespace to put a service account's folder in")
    account = tmp_path / "secrets/kubernetes.io/serviceaccount"
    account.mkdir(parents=True)
    (account / "token").write_text(control_plane.reader_token)
    (account / "ca.crt").write_bytes(control_plane.ca_file.read_bytes())
    control_plane.api.create(node("n"))
    script = 'mount -t tmpfs none /var/run && ln -s "$0" /var/run/secrets && exec "$@"'
    daemon = start_daemon(
        prefix=[*own_mounts, "sh", "-c", script, tmp_path / "secrets"],
        env={"KUBERNETES_SERVICE_HOST": "127.0.0.1",
             "KUBERNETES_SERVICE_PORT": str(control_plane.port)})
    expect(daemon, 1)


def test_after_churn_and_relists_the_inventory_equals_a_fresh_count(mock_api, start_daemon,
                                                                    tmp_path):
    churn = Churn(mock_api, nodes=10, pods=200)
    daemon = start_daemon({"cluster": {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kube"))}})
    for upset in (mock_api.force_relist, mock_api.end_watches, mock_api.force_relist):
        for step in range(100):
            churn.step(daemon)
            if step == 20:
                upset()
        wait_until(lambda: count_in(daemon.json("/v1/inventory")) == fresh_count(mock_api),
                   "a fresh count")
    assert churn.bids > 50 and churn.stale == 0
