"""The Helm chart: rendered, and installed on a real API server.

Nothing serves cluster addresses here. So no lease pod is made while the chart's webhook is
registered by its Service, and a daemon that runs the chart's config is pointed at loopback.
"""

import base64
import json
import socket
import ssl

import pytest
import yaml

from support.builders import lease_namespace, node, order, pod
from support.chart import CHART, NAMESPACE, Helm, by_name, mounted_files
from support.daemon import ROOT, run_bidgate
from support.kube_api import ApiError, KubeApi, path_of as regular_path_of
from support.leases import Webhook, preferred_node
from support.waiting import free_port, wait_until

HERE = f"/api/v1/namespaces/{NAMESPACE}"
CLAIMS = f"{HERE}/persistentvolumeclaims"
CLAIM = f"{CLAIMS}/bidgate"
CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
PUBLIC = "--set=public.enabled=true,public.ingress.enabled=true,public.ingress.host=ask.example"

PROVIDER_VALUES = """from: akash1provider
key: wallet-key-in-base64
price_target_cpu: 2.5
price_target_hd_ephemeral: 0.00002
price_target_gpu_mappings: "a100=950,a100.80Gi=1000,4090=210.5"
overcommit_pct_cpu: 100
"""
HAND_WRITTEN = """\ufeff---\r
server: {listen: "127.0.0.1:9", token_file: /elsewhere}\r
cluster: {snapshot: cluster.json}\r
provider:\r
  # status_url: left out\r
owners:\r
pricing:\r
  blocks_per_month: 1000000\r
  usd_per_month: {cpu: 0.0000125}\r
  scarcity: {cpu: {70%: 1, 95%: 2, 100%: 3}}\r
"""


def checked(folder, files):
    """The effective config, by `bidgate config check`."""
    for name, text in files.items():
        (folder / name).write_text(text)
    done = run_bidgate("config", "check", folder / "bidgate.yaml")
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)


def rules_of(config):
    rules = {key: config.get(key) for key in ("mode", "reserve", "pricing", "owners", "limits")}
    return rules | {"overcommit": config["provider"]["overcommit_pct"]}


def path_of(item):
    return regular_path_of(item).replace("policys/", "policies/")


def installed(helm, api):
    """The release's objects, as the API server has them."""
    return {name: api.get(path_of(item))
            for name, item in by_name(helm("get", "manifest", "bidgate")).items()}


def status_of(call, *arguments):
    try:
        call(*arguments)
    except ApiError as error:
        return error.status
    return 200


@pytest.fixture
def helm(control_plane, tmp_path):
    api = control_plane.api
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": NAMESPACE, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    made = Helm(tmp_path, control_plane.admin_kubeconfig)
    yield made
    made("uninstall", "bidgate", "--ignore-not-found")
    for claim in api.get(CLAIMS)["items"]:
        api.patch(f"{CLAIMS}/{claim['metadata']['name']}", {"metadata": {"finalizers": None}})
    api.delete(CLAIMS)
    api.delete(CLASSES)


def test_the_chart_lints_and_has_the_binarys_version(tmp_path):
    Helm(tmp_path)("lint", "--strict", CHART, PUBLIC, "--set=prometheusOperator.enabled=true")
    version = yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"]
    assert run_bidgate("--version").stdout.split() == ["bidgate", version]


@pytest.mark.parametrize("source", ["default", "shipped", "imported", "hand-written"])
def test_the_pod_gets_the_rules_and_prices_that_it_is_given(tmp_path, source):
    text = (ROOT / "config/bidgate.yaml").read_text()
    if source == "imported":
        (tmp_path / "provider.yaml").write_text(PROVIDER_VALUES)
        text = run_bidgate("config", "import", tmp_path / "provider.yaml").stdout
    elif source == "hand-written":
        text = HAND_WRITTEN
    given = tmp_path / "given.yaml"
    given.write_text(text)
    arguments = [] if source == "default" else [f"--set-file=configFile={given}"]

    in_pod = checked(tmp_path, mounted_files(Helm(tmp_path).render(*arguments)))
    outside = checked(tmp_path, {"bidgate.yaml": text.replace(", token_file: /elsewhere", ""),
                                 "cluster.json": '{"items": []}'})
    assert rules_of(in_pod) == rules_of(outside)
    assert in_pod["server"]["listen"] == "0.0.0.0:8480" and not in_pod["cluster"].get("snapshot")
    assert in_pod["provider"]["status_url"] == "https://akash-provider.akash-services:8443/status"


def test_a_value_replaces_the_files_own(tmp_path):
    objects = Helm(tmp_path).render(
        "--set=config.reserve.per_idle_gpu.adaptive=false,config.reserve.per_idle_gpu.cpu=12")
    assert checked(tmp_path, mounted_files(objects))["reserve"]["per_idle_gpu"]["adaptive"] is False


def test_values_are_laid_over_the_file_and_parts_can_be_left_out(tmp_path):
    objects = Helm(tmp_path).render(
        "--set=config.mode=observe,config.reserve.per_idle_gpu.cpu=12",
        "--set=webhook.enabled=false,journal.enabled=false,networkPolicy.enabled=false")
    config = checked(tmp_path, mounted_files(objects))
    assert config["mode"] == "observe" and not {"webhook", "journal", "public"} & set(config)
    reserve = config["reserve"]["per_idle_gpu"]
    assert (reserve["adaptive"], str(reserve["cpu"])) == (True, "12")
    kinds = {item["kind"] for item in objects.values()}
    assert not kinds & {"MutatingWebhookConfiguration", "PersistentVolumeClaim", "NetworkPolicy"}


def test_the_ingress_reaches_only_the_public_listener_and_the_operator_gets_the_alerts(tmp_path):
    objects = Helm(tmp_path).render(PUBLIC, "--set=prometheusOperator.enabled=true",
                                    "--set=prometheusOperator.labels.release=mine")
    [path] = objects["Ingress/bidgate"]["spec"]["rules"][0]["http"]["paths"]
    assert path["backend"]["service"]["port"] == {"name": "public"}
    assert checked(tmp_path, mounted_files(objects))["public"]["trust_forwarded_for"]
    rule = objects["PrometheusRule/bidgate"]
    assert rule["spec"] == yaml.safe_load((CHART / "alerts.yaml").read_text())
    assert rule["metadata"]["labels"]["release"] == "mine"


def test_a_token_of_your_own_is_mounted_and_none_is_made(tmp_path):
    objects = Helm(tmp_path).render("--set=token.existingSecret=mine")
    assert "Secret/bidgate" not in objects
    objects["Secret/mine"] = {"data": {"token": base64.b64encode(b"my token")}}
    assert mounted_files(objects)["token"] == "my token"


@pytest.mark.parametrize("argument, complaint", [
    ("--set=mode=observe", "mode"),
    ("--set=config.mode=enforced", 'config.mode must be one of enforce, observe, paused'),
    ("--set=config.log_level=loud", "config.log_level must be one of"),
    ("--set=config.mod=paused", "config.mod is not a key"),
    ("--set=config.reserve.per_idle_gpu.cpus=4", "config.reserve.per_idle_gpu.cpus is not a key"),
    ("--set=config.reserve=4", "config.reserve must have keys"),
    ("--set-string=configFile=mode: pause", "configFile: mode must be one of"),
    ("--set-string=configFile=mode: paused,config.mode=observe", "Set the mode in one place"),
    ("--set=configFile=bidgate.yaml", "--set-file"),
    ("--set=configFile=# Nothing yet", "has no keys"),
    ("--set=configFile=", "configFile"),
    ("--set=public.ingress.enabled=true", "needs public.enabled"),
    ("--set=public.enabled=true,public.ingress.enabled=true", "needs public.ingress.host"),
])
def test_a_mistaken_value_is_refused(tmp_path, argument, complaint):
    done = Helm(tmp_path).run("template", "bidgate", CHART, argument)
    assert done.returncode != 0 and complaint in done.stderr


def test_the_file_or_the_value_sets_the_mode_and_an_edit_is_never_ignored(helm, control_plane):
    def upgrade(*values):
        return helm.run("upgrade", "--install", "bidgate", CHART, "--reuse-values",
                        *(f"--set-string={value}" for value in values))

    def mode_after(*values):
        done = upgrade(*values)
        assert done.returncode == 0, done.stderr
        data = control_plane.api.get(f"{HERE}/configmaps/bidgate")["data"]
        mode = yaml.safe_load(data["bidgate.yaml"])["mode"]
        assert f"The mode is {mode}" in done.stdout
        return mode

    # The first version's import wrote the default into every file.
    assert mode_after("configFile=mode: enforce", "config.mode=observe") == "observe"
    assert mode_after("config.mode=paused") == "paused"
    assert mode_after("configFile=mode: observe", "config.mode=") == "observe"
    assert "one place" in upgrade("config.mode=paused").stderr
    assert mode_after("configFile=log_level: info", "config.mode=observe") == "observe"
    assert "one place" in upgrade("configFile=mode: enforce").stderr


def test_the_standby_is_left_out_where_its_rights_cannot_be_confined(tmp_path):
    def standby_objects(*arguments):
        return [name for name in Helm(tmp_path).render(*arguments) if "standby" in name]
    assert "ValidatingAdmissionPolicy/bidgate-standby" in standby_objects("--kube-version=1.30.0")
    assert standby_objects("--kube-version=v1.29.9+k3s1") == []
    assert standby_objects("--set=standby.enabled=false") == []


def test_helm_installs_upgrades_and_removes_it(helm, control_plane):
    api = control_plane.api
    # The provider's chart makes this class even where nothing provisions it.
    api.create({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "local",
                "metadata": {"name": "akash-provider-local-storage"}},
               {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                "metadata": {"name": "home-akash-provider-0", "namespace": NAMESPACE},
                "spec": {"storageClassName": "beta2", "accessModes": ["ReadWriteOnce"],
                         "resources": {"requests": {"storage": "1Gi"}}}})
    printed = helm("install", "bidgate", CHART, PUBLIC, "--set=config.mode=observe")
    before = installed(helm, api)
    assert api.get(CLAIM)["spec"]["storageClassName"] == "beta2"

    # A claim cannot change its class, so a new default must not break the upgrade.
    api.create({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "ceph",
                "metadata": {"name": "beta3", "annotations": {
                    "storageclass.kubernetes.io/is-default-class": "true"}}})
    printed += helm("upgrade", "bidgate", CHART, "--reuse-values", "--set=config.mode=enforce")
    printed += helm("status", "bidgate") + helm("get", "values", "bidgate", "--all")
    after = installed(helm, api)
    old_files, files = mounted_files(before), mounted_files(after)
    assert "mode: observe" in old_files.pop("bidgate.yaml")
    assert "mode: enforce" in files.pop("bidgate.yaml")
    assert files == old_files
    assert after["StatefulSet/bidgate"]["metadata"]["generation"] == 1, "the pod would restart"
    webhook = "MutatingWebhookConfiguration/bidgate"
    assert after[webhook]["webhooks"] == before[webhook]["webhooks"]

    def readable_in(secret):
        assert secret not in printed and base64.b64encode(secret.encode()).decode() not in printed
        return [name for name, item in after.items() if secret in json.dumps(item)]
    assert readable_in(files["token"]) == readable_in(files["tls.key"].splitlines()[1]) == []
    assert readable_in(files["secret"]) == [webhook]

    helm("uninstall", "bidgate")
    left = [name for name, item in before.items() if status_of(api.get, path_of(item)) != 404]
    assert left == ["PersistentVolumeClaim/bidgate"]


def test_the_daemon_syncs_and_patches_its_pod_with_only_the_charts_role(
        helm, control_plane, start_daemon, start_provider, tmp_path):
    api = control_plane.api
    assert "no default storage class" in helm("install", "bidgate", CHART)
    objects = installed(helm, api)
    gpu_node = node("gpu-1", cpu=72, memory="512Gi", gpus=8)
    template = objects["StatefulSet/bidgate"]["spec"]["template"]
    # The namespace admits only pods that meet the restricted security standard.
    api.create(gpu_node, pod("neighbour", "gpu-1"), *(
        {"apiVersion": "v1", "kind": "Pod", "spec": template["spec"] | {"nodeName": "gpu-1"},
         "metadata": template["metadata"] | {"name": name, "namespace": NAMESPACE}}
        for name in ("bidgate-0", "another")))
    assert api.get(f"{HERE}/pods/bidgate-0")["spec"]["priority"] == 1_000_000_000

    account = f"{HERE}/serviceaccounts/{template['spec']['serviceAccountName']}"
    token = api.request("POST", f"{account}/token", {"spec": {}})["status"]["token"]
    provider, webhook_port = start_provider([gpu_node]), free_port()
    files = mounted_files(objects)
    config = yaml.safe_load(files.pop("bidgate.yaml"))
    del config["server"]["listen"]
    config["webhook"]["listen"] = f"127.0.0.1:{webhook_port}"
    config["provider"] |= {"status_url": provider.server.url, "poll_interval": "100ms"}
    config["journal"]["path"] = "journal.db"
    config["cluster"] = {
        "kubeconfig": str(control_plane.kubeconfig(tmp_path / "kubeconfig", {"token": token}))}
    daemon = start_daemon(config, files=files, token=files["token"])

    assert "gpu_reserve" in provider.offer(daemon, order(cpu=48)).hook.stderr
    wait_until(lambda: api.get(f"{HERE}/pods/bidgate-0")["metadata"]["annotations"] !=
               template["metadata"]["annotations"], "the refresh")
    assert provider.offer(daemon, order(cpu=8, gpus=1)).bid

    as_bidgate = KubeApi(control_plane.port, control_plane.ca_file, token)
    for refused in [(as_bidgate.get, f"{HERE}/secrets"), (as_bidgate.get, f"{HERE}/configmaps"),
                    (as_bidgate.patch, f"{HERE}/pods/another", {}),
                    (as_bidgate.get, "/apis/coordination.k8s.io/v1/leases"),
                    (as_bidgate.patch, "/api/v1/nodes/gpu-1", {}),
                    (as_bidgate.delete, f"{HERE}/pods/bidgate-0")]:
        assert status_of(*refused) == 403, refused

    # As the API server would call the Service: its name, its authority and its path.
    client = objects["MutatingWebhookConfiguration/bidgate"]["webhooks"][0]["clientConfig"]
    tls = ssl.create_default_context(cadata=base64.b64decode(client["caBundle"]).decode())
    review = json.dumps({"request": {"uid": "1"}})
    host = "{name}.{namespace}.svc".format(**client["service"])
    with tls.wrap_socket(socket.create_connection(("127.0.0.1", webhook_port), timeout=60),
                         server_hostname=host) as to:
        to.sendall(f"POST {client['service']['path']} HTTP/1.0\r\n"
                   f"Content-Length: {len(review)}\r\n\r\n{review}".encode())
        assert b" 200 " in to.recv(64)


def test_the_webhook_is_asked_about_lease_pods_alone(control_plane, start_daemon, tmp_path):
    api, webhook = control_plane.api, Webhook(tmp_path)
    api.create(lease_namespace("lease"))
    daemon = start_daemon({"webhook": webhook.config}, [node("cpu-1"), lease_namespace("lease")])
    registration = Helm(tmp_path).render()["MutatingWebhookConfiguration/bidgate"]
    assert registration["webhooks"][0]["failurePolicy"] == "Ignore"
    registration["webhooks"][0] |= {"timeoutSeconds": 30, "clientConfig": {
        "url": f"https://127.0.0.1:{webhook.port}{webhook.path}",
        "caBundle": base64.b64encode(webhook.authority.certificate.read_bytes()).decode()}}
    api.create(registration)

    def try_out(namespace, lease):
        return api.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All",
                           pod("web", "", namespace=namespace, lease=lease))

    def admissions():
        return [line for line in daemon.get("/metrics").text.splitlines()
                if line.startswith("bidgate_admissions_total")]

    wait_until(lambda: preferred_node(try_out("lease", True)) == "cpu-1", "steering")
    counted = admissions()
    try_out("default", lease=True)
    try_out("lease", lease=False)
    assert counted and admissions() == counted
