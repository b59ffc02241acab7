"""A real etcd and kube-apiserver on loopback, and on request a scheduler and controllers."""

import base64
import json
import secrets
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Callable, Optional, Sequence

from support.authority import Authority
from support.kube_api import ApiError, KubeApi
from support.kube_objects import Object, write_kubeconfig
from support.kube_programs import find_program

RBAC = "rbac.authorization.k8s.io"
READER = "bidgate-reader"
SYSTEM_NAMESPACES = {"default", "kube-system", "kube-public", "kube-node-lease"}

# The scoring that Akash's playbooks give the scheduler.
MOST_ALLOCATED = {"type": "MostAllocated", "resources": [
    {"name": "nvidia.com/gpu", "weight": 10}, {"name": "cpu", "weight": 1},
    {"name": "memory", "weight": 1}, {"name": "ephemeral-storage", "weight": 1}]}


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class ControlPlane:
    """Use it in a `with`. `api` is an admin's client, and `admin_kubeconfig` is for programs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self.port, self._etcd_port, self._peer_port = free_ports(3)
        self.url = f"https://127.0.0.1:{self.port}"
        self._admin_token, self.reader_token = secrets.token_hex(16), secrets.token_hex(16)
        (folder / "tokens.csv").write_text(
            f"{self._admin_token},admin,1,system:masters\n{self.reader_token},{READER},2\n")
        self.client_authority = Authority(folder)
        self._signing_certificate, self._signing_key = self.client_authority.issue("accounts")
        self.admin_kubeconfig = folder / "admin.kubeconfig"
        self.replace_authority()

    def __enter__(self) -> "ControlPlane":
        try:
            self._start_etcd()
            self.start_api_server()
            self.reset()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self._processes)):
            self.stop(name)

    def replace_authority(self) -> None:
        """From its next start, the API server has a certificate from a new CA."""
        authority = Authority(self.folder)
        self.ca_file = authority.certificate
        self._serving = authority.issue("api", "IP:127.0.0.1,DNS:kubernetes")
        self.kubeconfig(self.admin_kubeconfig, {"token": self._admin_token})

    def kubeconfig(self, path: Path, user: Optional[Object] = None) -> Path:
        """By default for a user who may only list and watch nodes, namespaces and pods."""
        ca = base64.b64encode(self.ca_file.read_bytes()).decode()
        return write_kubeconfig(path, {"server": self.url, "certificate-authority-data": ca},
                                user or {"token": self.reader_token})

    def start_api_server(self) -> None:
        self._run(
            "kube-apiserver", f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}", "--endpoint-reconciler-type=none",
            f"--tls-cert-file={self._serving[0]}", f"--tls-private-key-file={self._serving[1]}",
            f"--client-ca-file={self.client_authority.certificate}",
            f"--token-auth-file={self.folder}/tokens.csv", "--authorization-mode=RBAC",
            f"--service-account-key-file={self._signing_certificate}",
            f"--service-account-signing-key-file={self._signing_key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/24", "--profiling=false",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition")
        self.api = KubeApi(self.port, self.ca_file, self._admin_token)
        self._wait_for("kube-apiserver", lambda: self.api.send("GET", "/readyz") and
                       self.api.get("/api/v1/namespaces/default"))

    def start_scheduler(self, profile: str = "default",
                        percentage_of_nodes_to_score: Optional[int] = None) -> None:
        """The profile is "default" or "most_allocated". It replaces any running scheduler."""
        arguments = {"default": {}, "most_allocated": {"scoringStrategy": MOST_ALLOCATED}}[profile]
        config = self.folder / "scheduler.json"
        config.write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.admin_kubeconfig),
                                 "qps": 1000, "burst": 1000},
            "leaderElection": {"leaderElect": False},
            "percentageOfNodesToScore": percentage_of_nodes_to_score or 0,
            "profiles": [{"schedulerName": "default-scheduler",
                          "pluginConfig": [{"name": "NodeResourcesFit", "args": arguments}]}],
        }))
        self._run("kube-scheduler", f"--config={config}", "--secure-port=0")

    def start_controller_manager(
            self, controllers: Sequence[str] = ("deployment", "replicaset", "statefulset"),
            *flags: str) -> None:
        self._run("kube-controller-manager", f"--kubeconfig={self.admin_kubeconfig}",
                  "--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000",
                  "--kube-api-burst=1000", f"--controllers={','.join(controllers)}", *flags)

    def stop(self, program: str) -> None:
        if process := self._processes.pop(program, None):
            process.kill()
            process.wait()

    def lose_all_data(self) -> None:
        """As after a restore from an early backup, resource versions go back."""
        self.stop("kube-apiserver")
        self.stop("etcd")
        shutil.rmtree(self.folder / "etcd")
        self._start_etcd()
        self.start_api_server()

    def freeze_api_server(self, frozen: bool = True) -> None:
        """Its sockets stay open, and it says nothing."""
        self._processes["kube-apiserver"].send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def grant_reader(self, *subjects: Object) -> None:
        """Gives the read-only role to the default user, and to these subjects."""
        self.revoke_reader()
        self.api.delete(f"/apis/{RBAC}/v1/clusterroles/{READER}")
        common = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": READER}}
        self.api.create(
            {**common, "kind": "ClusterRole", "rules": [{
                "apiGroups": [""], "resources": ["nodes", "namespaces", "pods"],
                "verbs": ["list", "watch"]}]},
            {**common, "kind": "ClusterRoleBinding",
             "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": READER},
             "subjects": [{"kind": "User", "name": READER}, *subjects]})

    def revoke_reader(self) -> None:
        self.api.delete(f"/apis/{RBAC}/v1/clusterrolebindings/{READER}")

    def reset(self) -> None:
        """Back to an API server with no nodes, pods, leases, webhooks or other programs."""
        self.stop("kube-scheduler")
        self.stop("kube-controller-manager")
        if "kube-apiserver" not in self._processes:
            self.start_api_server()
        self.freeze_api_server(False)
        self.api = KubeApi(self.port, self.ca_file, self._admin_token)
        self.api.delete("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations")
        for namespace in self.api.get("/api/v1/namespaces")["items"]:
            name = namespace["metadata"]["name"]
            if name in SYSTEM_NAMESPACES:
                self.api.empty_namespace(name)
            else:
                self.api.delete_namespace(name)
        for orphan in self.api.get("/api/v1/pods")["items"]:
            self.api.empty_namespace(orphan["metadata"]["namespace"])
        self.api.delete("/api/v1/nodes")
        self.grant_reader()

    def log(self, program: str) -> str:
        return (self.folder / f"{program}.log").read_text(errors="replace")

    def _start_etcd(self) -> None:
        etcd = f"http://127.0.0.1:{self._etcd_port}"
        peer = f"http://127.0.0.1:{self._peer_port}"
        self._run("etcd", f"--data-dir={self.folder}/etcd", f"--listen-client-urls={etcd}",
                  f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}",
                  f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}",
                  "--unsafe-no-fsync", "--log-level=error")

    def _run(self, program: str, *arguments: str) -> None:
        self.stop(program)
        with open(self.folder / f"{program}.log", "wb") as log:
            # An empty environment keeps out any proxy, and the machine's own cluster.
            self._processes[program] = subprocess.Popen(
                [find_program(program), *arguments], stdout=log, stderr=log, env={})

    def _wait_for(self, program: str, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + 300
        while self._processes[program].poll() is None and time.monotonic() < deadline:
            try:
                ready()
                return
            except (OSError, ApiError):
                time.sleep(0.2)
        raise RuntimeError(f"{program} did not start:\n{self.log(program)[-3000:]}")
