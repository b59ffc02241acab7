"""A provider that Helm installed, on a real control plane whose nodes are all full."""

import base64
import collections
import concurrent.futures
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
import time

import pytest

from support.builders import lease_namespace, node, order, pod
from support.chart import NAMESPACE, Helm
from support.daemon import BINARY, ROOT, clean_env, run_hook
from support.kube_programs import require_program
from support.kubelet import HERE, Kubelet
from support.service_proxy import ServiceProxy
from support.waiting import wait_until

PROVIDER_CHART = ROOT / "tests/data/provider-chart"
CONTROLLERS = ("deployment", "replicaset", "statefulset", "garbagecollector",
               "nodelifecycle", "taint-eviction-controller", "persistentvolume-binder")
OLD_PRICE = "42\n"
OLD_SCRIPT = f"#!/bin/bash\ncat > /dev/null\necho {OLD_PRICE}"
VALUES = """from: akash1provider
price_target_gpu_mappings: "a100=950"
attributes:
  - {key: capabilities/gpu/vendor/nvidia/model/a100, value: true}
"""

# Only a kubelet can serve `kubectl exec`.
KUBECTL = """#!{python}
import json, os, sys
words = sys.argv[1:]
if "exec" not in words:
    os.execv({kubectl!r}, ["kubectl", *words])
target, _, program, *arguments = words[words.index("--") - 1:]
os.execve({bidgate!r}, [program, *arguments], json.loads(os.environ["EXEC_TARGETS"])[target])
"""


def commands_in(page, heading):
    """The shell blocks under a heading of one of the docs."""
    text = (ROOT / "docs" / page).read_text()
    section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^##|\Z)", text, re.M | re.S)[1]
    blocks = re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S)
    assert blocks, heading
    return blocks


class Orders:
    """Sends orders through the script that the provider's pod has now, and notes who answers."""

    def __init__(self, site):
        self._site, self._stop = site, threading.Event()
        self._pool = concurrent.futures.ThreadPoolExecutor(33)
        self.answers = []  # When each came, and "bidgate", "old script" or why there was none.
        self._pool.submit(self._send)

    def counts(self, since=0):
        return collections.Counter(who for at, who in self.answers if at >= since)

    def wait_for(self, who, timeout=60, in_a_row=10):
        start = len(self.answers)
        wait_until(lambda: [each for _, each in self.answers[start:][-in_a_row:]] ==
                   [who] * in_a_row,
                   lambda: f"{who}, after {self.counts()}\n{self._site.kubelet.logs()}", timeout)

    def close(self):
        self._stop.set()
        self._pool.shutdown()

    def _send(self):
        while not self._stop.wait(0.05):
            self._pool.submit(self._ask)

    def _ask(self):
        try:
            hook = self._site.offer()
            who = ("old script" if hook.stdout == OLD_PRICE else
                   "bidgate" if hook.returncode == 0 or re.match(r"(?!bidgate)\w+: ", hook.stderr)
                   else hook.stderr)
        except Exception as failure:
            who = repr(failure)
        self.answers.append((time.monotonic(), who))


class BusyProvider:
    """Use it in a `with`. Leases and the provider request all the CPU and memory of every node."""

    def __init__(self, plane, folder, controller_flags=()):
        self.plane, self.api, self.folder = plane, plane.api, folder
        self.helm = Helm(folder, plane.admin_kubeconfig)
        self.nodes = ["node-0", "node-1"]
        self._controller_flags = controller_flags
        self._stack = contextlib.ExitStack()

    def __enter__(self):
        with self._stack as stack:
            self.api.create({"apiVersion": "v1", "kind": "Namespace",
                             "metadata": {"name": NAMESPACE}})
            self._add_nodes()
            self.plane.start_scheduler()
            self.plane.start_controller_manager(CONTROLLERS, *self._controller_flags)
            stack.callback(self._clean_up)
            self.kubelet = stack.enter_context(
                Kubelet(self.plane, self.folder / "pods", self.nodes))
            self.service = stack.enter_context(ServiceProxy(self.kubelet, "bidgate"))
            self._install_provider()
            self._fill_nodes()
            self._make_admins_machine()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def send_orders(self):
        return self._stack.enter_context(contextlib.closing(Orders(self)))

    def offer(self):
        provider = self.kubelet.pods["akash-provider-0"]
        # The address stands in for the cluster's DNS.
        env = provider.env | {"BIDGATE_URL": self.service.url, "BIDGATE_TIMEOUT": "",
                              "AKASH_HOME": str(provider.root)}
        return run_hook(order(), script=provider.path(env["AKASH_BID_PRICE_SCRIPT_PATH"]), **env)

    def shell(self, commands):
        """As the admin types them, in the source folder. Returns what they print."""
        targets = {pod.name: pod.env for pod in self.kubelet.pods.values()}
        targets |= {"svc/bidgate": pod.env for pod in self.service.endpoints()}
        env = clean_env(PATH=f"{self.folder}/bin:{os.environ['PATH']}", HOME=str(self.folder),
                        KUBECONFIG=str(self.plane.admin_kubeconfig),
                        EXEC_TARGETS=json.dumps(targets))
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", commands], cwd=self.folder,
                              env=env, text=True, capture_output=True, timeout=400)
        assert done.returncode == 0, f"{commands}{done.stdout}{done.stderr}{self.kubelet.logs()}"
        return done.stdout + done.stderr

    def follow(self, page, *headings):
        return "".join(self.shell(block) for each in headings for block in commands_in(page, each))

    def running(self):
        """What must not be evicted or restarted, as {name: uid}."""
        return {each["metadata"]["name"]: each["metadata"]["uid"]
                for each in self.api.get("/api/v1/pods")["items"]
                if each["status"]["phase"] == "Running"
                and "bidgate" not in each["metadata"]["name"]
                and "deletionTimestamp" not in each["metadata"]}

    def _add_nodes(self):
        """Each has a local volume, which ties a pod to it."""
        self.api.create({
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
            "metadata": {"name": "local", "annotations": {
                "storageclass.kubernetes.io/is-default-class": "true"}},
            "provisioner": "kubernetes.io/no-provisioner",
            "volumeBindingMode": "WaitForFirstConsumer"})
        for name in self.nodes:
            made = node(name, cpu=16, memory="64Gi", gpus=2)
            made["status"]["images"] = [{"names": ["docker.io/library/bidgate:0.1.0"]}]
            on_it = {"key": "kubernetes.io/hostname", "operator": "In", "values": [name]}
            self.api.create(made, {
                "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
                "spec": {"storageClassName": "local", "capacity": {"storage": "2Gi"},
                         "accessModes": ["ReadWriteOnce"], "local": {"path": "/volume"},
                         "nodeAffinity": {"required": {"nodeSelectorTerms": [
                             {"matchExpressions": [on_it]}]}}}})

    def _install_provider(self):
        """The script is passed as Akash's docs pass it, and is not in the values' file."""
        (self.folder / "provider.yaml").write_text(VALUES)
        self.helm("install", "akash-provider", PROVIDER_CHART, "-f", self.folder / "provider.yaml",
                  f"--set=bidpricescript={base64.b64encode(OLD_SCRIPT.encode()).decode()}")
        wait_until(self.running, self.kubelet.logs)

    def _fill_nodes(self):
        providers_node = self.kubelet.pods["akash-provider-0"].node
        self.api.create(lease_namespace("tenant"))
        for name in self.nodes:
            taken = name == providers_node
            miner = pod(f"miner-{name}", name, 16 - taken, f"{64 - taken}Gi", namespace="tenant",
                        lease=True)
            self.api.create(miner)
            self.api.patch(f"/api/v1/namespaces/tenant/pods/miner-{name}/status",
                           {"status": miner["status"]})

    def _make_admins_machine(self):
        (self.folder / "config").symlink_to(ROOT / "config")
        programs = self.folder / "bin"
        programs.mkdir()
        (programs / "bidgate").symlink_to(BINARY)
        (programs / "helm").symlink_to(require_program("helm"))
        (programs / "kubectl").write_text(KUBECTL.format(
            python=sys.executable, kubectl=require_program("kubectl"), bidgate=BINARY))
        (programs / "kubectl").chmod(0o755)

    def _clean_up(self):
        self.plane.stop("kube-controller-manager")
        self.helm("uninstall", "bidgate", "--ignore-not-found")
        for kind in (f"{HERE}/persistentvolumeclaims", "/api/v1/persistentvolumes"):
            for item in self.api.get(kind)["items"]:
                self.api.patch(f"{kind}/{item['metadata']['name']}",
                               {"metadata": {"finalizers": None}})
            self.api.delete(kind)
        self.api.delete("/apis/storage.k8s.io/v1/storageclasses")


@pytest.fixture
def busy_provider(control_plane, tmp_path):
    """A silent node is noticed after 8 s, in place of 50."""
    flags = ["--node-monitor-grace-period=8s", "--node-monitor-period=1s"]
    with BusyProvider(control_plane, tmp_path, flags) as site:
        yield site
