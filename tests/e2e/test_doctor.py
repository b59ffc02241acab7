"""`bidgate doctor` on a real control plane. Each cure is run as it is printed."""

import functools
import http.client
import http.server
import json
import ssl
import threading

import pytest

from support.builders import node, pod
from support.chart import CHART, NAMESPACE
from support.daemon import run_bidgate
from support.kube_objects import write_kubeconfig, write_snapshot
from support.releases import HERE, PROVIDER_CHART, encoded
from support.waiting import free_port, wait_until

A100 = "capabilities/gpu/vendor/nvidia/model/a100"
PRICED = "pricing: {usd_per_month: {gpu: {a100: 950}}}\n"
WEBHOOK = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/bidgate"


class Doctor:
    """Runs it in an admin's shell."""

    def __init__(self, shell, command="bidgate doctor"):
        self._shell, self._command = shell, command

    def __call__(self, flags=""):
        printed, code = self._shell(f"{self._command} --json {flags} && echo 0 || echo $?").rsplit(
            maxsplit=1)
        self.printed, self.code = printed, int(code)
        self.checks = {check["name"]: check for check in json.loads(printed)["checks"]}
        return {name: check["status"] for name, check in self.checks.items()}

    def finds(self, name, status, words, flags=""):
        wait_until(lambda: self(flags).get(name) == status and
                   words in self.checks[name]["message"], lambda: self.printed, 30)
        assert status != "fail" or self.code == 1
        return self.checks[name].get("cure")

    def cures(self, name, status, words, flags="", before=""):
        self._shell(before + self.finds(name, status, words, flags))
        self.finds(name, "ok", "", flags)


@pytest.fixture
def serve():
    """Starts a server with this handler, and returns its URL."""
    servers = []

    def start(handler):
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def admin(releases, serve):
    """With the provider installed, and its chart in the Helm repository `akash`."""
    charts = releases.folder / "charts"
    releases.helm("package", PROVIDER_CHART, "-d", charts)
    releases.helm("repo", "index", charts)
    releases.helm("repo", "add", "akash",
                  serve(functools.partial(http.server.SimpleHTTPRequestHandler, directory=charts)))
    releases.install_provider("--set=attributes[0].key=region,attributes[0].value=us-west")
    (releases.folder / "bidgate.yaml").write_text(PRICED)
    return releases


def with_images(made, *names):
    made["status"]["images"] = [{"names": [name]} for name in names]
    return made


def run_pod(api, workload, status, **spec):
    """The part of the StatefulSet's controller, the scheduler and the kubelet."""
    template = api.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets/{workload}")["spec"][
        "template"]
    api.delete(f"{HERE}/pods/{workload}-0")
    metadata = template["metadata"] | {"name": f"{workload}-0", "namespace": NAMESPACE}
    api.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
                "spec": template["spec"] | spec})
    api.patch(f"{HERE}/pods/{workload}-0/status", {"status": status})


READY = {"conditions": [{"type": "Ready", "status": "True"}]}


def test_it_leads_a_full_cluster_through_the_switch_and_works_in_the_pod(busy_provider):
    site = busy_provider
    (site.folder / "bidgate.yaml").write_text(PRICED)
    doctor = Doctor(site.shell)
    install = doctor.finds("installed", "warn", "not installed", "--config bidgate.yaml")
    assert doctor.code == 0
    assert {doctor.checks[name]["status"] for name in
            ("rights", "room", "image", "volume", "provider", "gpu_prices")} == {"ok"}

    site.shell(install.replace("--wait", "--set resources.requests.cpu=1"))
    doctor.cures("pod", "fail", "Insufficient cpu")
    doctor.cures("hook", "warn", "not bidgate's hook")
    doctor.finds("standby", "ok", "runs on", f"--url {site.service.url}")
    assert doctor.code == 0 and '"unknown"' not in doctor.printed

    inside = Doctor(site.shell, "kubectl exec bidgate-0 -- bidgate doctor")
    statuses = inside()
    assert inside.code == 0
    assert {name for name, status in statuses.items() if status == "unknown"} == {
        "rights", "volume", "hook", "next_upgrade", "network_policy", "webhook", "gpu_attributes"}
    assert {statuses[name] for name in ("pod", "daemon_rights", "gpu_prices", "health")} == {"ok"}
    assert "an admin's kubeconfig" in inside.checks["hook"]["message"]

    site.shell(f"kubectl -n {NAMESPACE} delete lease bidgate")
    inside.finds("turn", "fail", "is missing")
    doctor.cures("turn", "fail", "is missing")


def test_the_cures_after_the_switch_cure(admin):
    api, doctor = admin.api, Doctor(admin.shell)
    api.create(node("gpu-1", gpus=8))
    admin.install_bidgate("--set=provider.podLabels.tier=other")
    for workload in ("bidgate", "akash-provider"):
        run_pod(api, workload, READY, nodeName="gpu-1")

    doctor.cures("hook", "fail", "no order reaches")
    doctor.cures("gpu_prices", "fail", "a100 80Gi sxm", before="USD_A100=950\n")
    doctor.cures("gpu_attributes", "fail", f"{A100}, so it refuses every order")
    assert [each["key"] for each in admin.record(2)["config"]["attributes"]] == [
        "region", A100, f"{A100}/interface/sxm", f"{A100}/ram/80Gi",
        f"{A100}/ram/80Gi/interface/sxm"]
    doctor.cures("network_policy", "fail", "NetworkPolicy bidgate")
    doctor.cures("volume", "warn", "no default storage class")
    doctor.cures("next_upgrade", "warn", "provider.yaml", str(admin.values))

    admin.bidgate("hook", "install", "--no-fallback")
    old_token = admin.token()
    api.patch(f"{HERE}/secrets/bidgate", {"data": {"token": encoded("a-new-token")}})
    cure = doctor.finds("hook", "fail", "not today's")
    assert old_token not in doctor.printed and "a-new-token" not in doctor.printed
    admin.shell(cure)
    doctor.finds("hook", "ok", "it declines")

    def change_webhook(**change):
        api.patch(WEBHOOK, {"webhooks": [{"name": "steer.bidgate.akash.network", **change}]})

    change_webhook(failurePolicy="Fail", clientConfig={"service": {"path": "/mutate/old"}})
    admin.shell(doctor.finds("webhook", "fail", "failurePolicy"))
    cure = doctor.finds("webhook", "warn", "another secret")
    change_webhook(clientConfig={"caBundle": encoded("another")})
    api.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/bidgate")
    api.delete(f"{HERE}/services/bidgate")
    assert doctor.finds("webhook", "warn", "CA") == cure
    assert doctor.checks["daemon_rights"]["cure"] == doctor.checks["installed"]["cure"] == cure
    admin.shell(cure)
    doctor.finds("webhook", "ok", "registered")
    assert doctor.code == 0

    config = admin.folder / "bidgate.yaml"
    config.write_text("mode: paused\n")
    admin.helm("upgrade", "bidgate", CHART, "--reuse-values", f"--set-file=configFile={config}")
    doctor.cures("mode", "fail", "paused", f"--config {config}")

    run_pod(api, "bidgate", {"containerStatuses": [{"name": "bidgate", "state": {"waiting": {
        "reason": "ImagePullBackOff", "message": "not found \x1b[2J"}}}]}, nodeName="gpu-1")
    assert "for node in gpu-1; do ssh" in doctor.finds("image", "fail", "ImagePullBackOff")
    assert "\x1b" not in admin.bidgate("doctor", code=1).stdout

    admin.helm("uninstall", "bidgate")
    doctor.cures("hook", "fail", "every order is declined")


def test_the_cures_before_the_switch_cure(admin, control_plane):
    api, doctor = admin.api, Doctor(admin.shell)
    cordoned = with_images(node("cpu-1", pods=2), "docker.io/library/bidgate:0.0.9")
    api.create(cordoned | {"spec": {"unschedulable": True}})
    doctor.cures("room", "fail", "no node is")
    assert "for node in cpu-1" in doctor.finds("image", "fail", "bidgate:0.1.0 is not on cpu-1")
    assert doctor("--image bidgate:0.0.9")["image"] == "ok"
    assert doctor("--image registry.example/bidgate:1")["image"] == "unknown"
    assert "journal.persistent=false" in doctor.finds("volume", "warn", "no default")

    api.create(pod("first", "cpu-1"), pod("second", "cpu-1"))
    doctor.finds("room", "fail", "no eligible node has a free pod slot")
    api.patch("/api/v1/namespaces/default/pods/first/status", {"status": {"phase": "Succeeded"}})
    doctor.finds("room", "warn", "only one")

    admin.upgrade_provider("--reuse-values", "--set=bidpricescript=")
    doctor.cures("hook", "fail", "`scale` pricing")
    run_pod(api, "akash-provider", {"conditions": [{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
        "message": "0/1 nodes are available: 1 Insufficient memory."}]})
    admin.shell(doctor.finds("provider", "fail", "Insufficient memory"))
    run_pod(api, "akash-provider", READY)
    assert api.get(f"{HERE}/pods/akash-provider-0")["spec"]["containers"][0]["resources"] == {
        "requests": {"cpu": "0", "memory": "0"}}

    reader = f"--kubeconfig {control_plane.kubeconfig(admin.folder / 'reader')}"
    assert doctor(reader)["hook"] == "unknown"
    try:
        doctor.cures("rights", "fail", "create statefulsets", reader)
    finally:
        api.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/bidgate-installer")


def test_above_100_nodes_it_says_what_it_can_see_of_the_scheduler(releases):
    api, doctor = releases.api, Doctor(releases.shell)
    api.create(*(node(f"cpu-{number}") for number in range(100)))
    assert doctor()["scheduler"] == "ok"
    api.create(node("one-more"))
    doctor.finds("scheduler", "unknown", "no pod")

    def run_scheduler(*flags, volumes=()):
        api.delete("/api/v1/namespaces/kube-system/pods")
        made = pod("scheduler", "", namespace="kube-system")
        made["metadata"]["labels"] = {"component": "kube-scheduler"}
        made["spec"]["containers"][0]["command"] = ["kube-scheduler", *flags]
        made["spec"]["volumes"] = list(volumes)
        api.create(made)

    run_scheduler()
    doctor.finds("scheduler", "warn", "a sample of the 101 nodes")
    run_scheduler("--config=/etc/scheduler.yaml")
    doctor.finds("scheduler", "unknown", "a file on its node")
    run_scheduler("--config", "/c/c", volumes=[{"name": "c", "configMap": {"name": "scoring"}}])
    api.create({"apiVersion": "v1", "kind": "ConfigMap",
                "metadata": {"name": "scoring", "namespace": "kube-system"},
                "data": {"c": "kind: KubeSchedulerConfiguration\npercentageOfNodesToScore: 100"}})
    assert doctor()["scheduler"] == "ok"
    api.delete("/api/v1/namespaces/kube-system/configmaps/scoring")


def test_it_only_reads_little_and_gets_health_through_the_api_servers_proxy(
        releases, control_plane, start_daemon, serve):
    """The real proxy refuses loopback, so a server in front of it answers that one path."""
    api, calls = releases.api, []
    daemon = start_daemon({"mode": "paused"}, [node("gpu-1", gpus=1)], wait="/livez")
    token = json.loads(control_plane.admin_kubeconfig.read_text())["users"][0]["user"]["token"]
    tls = ssl.create_default_context(cafile=control_plane.ca_file)
    proxied = f"{HERE}/pods/bidgate-0:{daemon.port}/proxy"

    class Front(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            calls.append((self.command, self.path))
            behind = http.client.HTTPSConnection("127.0.0.1", control_plane.port, context=tls)
            if proxied in self.path:
                behind = http.client.HTTPConnection("127.0.0.1", daemon.port)
            behind.request(self.command, self.path.removeprefix(proxied),
                           self.rfile.read(int(self.headers.get("Content-Length", 0))),
                           {**self.headers, "Authorization": f"Bearer {token}"})
            answer = behind.getresponse()
            self.send_response_only(answer.status)
            self.end_headers()
            self.wfile.write(answer.read())
        do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

    api.create(*(node(f"cpu-{number}") for number in range(5)))
    releases.install_bidgate()
    run_pod(api, "bidgate", READY | {"podIP": "127.0.0.1", "podIPs": [{"ip": "127.0.0.1"}]},
            nodeName="cpu-0", containers=[{"name": "bidgate", "image": "bidgate", "ports": [
                {"name": "api", "containerPort": daemon.port}]}])
    doctor = Doctor(releases.shell)
    assert "exec svc/bidgate" in doctor.finds("health", "unknown", "address not allowed")

    front = write_kubeconfig(releases.folder / "front", {"server": serve(Front)}, {})
    statuses = doctor(f"--kubeconfig {front}")
    assert (statuses["health"], statuses["health.gpu_prices"], statuses["mode"]) == (
        "ok", "warn", "fail")
    assert all(method == "GET" or path.endswith("reviews") for method, path in calls)
    assert len([path for _, path in calls if path.startswith("/api/v1/pods")]) == 1
    assert all("nodeName" in path for _, path in calls if path.startswith("/api/v1/pods"))


def test_a_snapshot_shows_the_gpus_and_nothing_else_passes(tmp_path):
    bare = node("bare")
    bare["status"]["allocatable"]["nvidia.com/gpu"] = "8"
    mixed = node("mixed", gpus=1)
    mixed["status"]["allocatable"]["amd.com/gpu"] = "1"
    config = tmp_path / "bidgate.yaml"
    config.write_text(f"{PRICED}cluster: {{snapshot: cluster.json}}\n"
                      f"server: {{listen: '127.0.0.1:{free_port()}'}}\n")

    def examine(*nodes):
        write_snapshot(tmp_path / "cluster.json", nodes)
        done = run_bidgate("doctor", "--json", "--config", config)
        return done.returncode, {each["name"]: each for each in json.loads(done.stdout)["checks"]}

    code, checks = examine(node("gpu-1", gpus=8))
    assert code == 0
    assert {name for name, check in checks.items() if check["status"] != "unknown"} == {
        "room", "mode", "scheduler", "gpu_labels", "gpu_prices"}
    code, checks = examine(bare, mixed, node("gpu-2", gpus=8, model="h100"))
    assert code == 1 and "of bare, mixed have" in checks["gpu_labels"]["message"]
    assert "h100 80Gi sxm, which would go for 950" in checks["gpu_prices"]["message"]


def test_with_no_cluster_it_gives_the_daemons_health_or_cannot_answer(start_daemon, tmp_path):
    daemon = start_daemon(objects=[node("cpu-1")])
    nowhere = f"127.0.0.1:{free_port()}"
    dead = write_kubeconfig(tmp_path / "dead", {"server": nowhere}, {})
    done = run_bidgate("doctor", env={"BIDGATE_URL": daemon.url})
    assert done.returncode == 0 and "health.kubernetes" in done.stdout
    assert "not checked: there is no kubeconfig" in done.stdout
    for flags, cause in [([], "no kubeconfig"), (["--kubeconfig", dead], "Connection refused"),
                         (["--kubeconfig", dead, "--url", daemon.url], "Connection refused"),
                         (["--config", "missing.yaml"], "missing.yaml"),
                         (["--config", daemon.config_path, "--timeout", "soon"], "timeout")]:
        done = run_bidgate("doctor", *flags)
        assert done.returncode == 2 and cause in done.stdout + done.stderr, flags
