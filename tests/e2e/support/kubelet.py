"""A stand-in for every node's kubelet, in the provider's namespace.

It mounts volumes as a kubelet does, runs bidgate's pods as real daemons under their own service
accounts, probes them, and stops them when they are deleted. Other containers only seem to run.
Pods share this machine, so each daemon's config is moved to free ports and a folder of its own.
"""

import base64
import contextlib
import datetime
import itertools
import pathlib
import signal
import subprocess
import threading

import yaml

from support.chart import NAMESPACE
from support.daemon import BINARY, SANITIZER_MARKS, clean_env, request
from support.kube_api import ApiError
from support.waiting import free_port

HERE = f"/api/v1/namespaces/{NAMESPACE}"
HEARTBEATS = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
_versions = itertools.count()


def project(folder, files):
    """Swaps in a volume's files at once, through the link `..data`."""
    version = folder / f"..{next(_versions)}"
    version.mkdir(parents=True)
    for name, text in files.items():
        (version / name).write_text(text)
        (version / name).chmod(0o744)
    (folder / "..new").symlink_to(version.name)
    (folder / "..new").replace(folder / "..data")
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")


def _is_ready(manifest):
    return any(each["type"] == "Ready" and each["status"] == "True"
               for each in manifest["status"].get("conditions", []))


class Pod:
    def __init__(self, kubelet, manifest):
        self._kubelet, self._api = kubelet, kubelet.plane.api
        self.name, self.uid = manifest["metadata"]["name"], manifest["metadata"]["uid"]
        self.labels, self.spec = manifest["metadata"]["labels"], manifest["spec"]
        self.node, self.container = self.spec["nodeName"], self.spec["containers"][0]
        self.root = kubelet.folder / f"{self.name}-{self.uid}"
        self.ports = {port["name"]: free_port() for port in self.container.get("ports", [])}
        self.is_bidgate = self.container["name"] == "bidgate"
        self.process, self.ready, self.stopping, self._files = None, False, False, {}
        self.mount()
        self.env = dict(self._environment(manifest))
        if self.is_bidgate:
            self._start()

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def log(self):
        return self.path("log").read_text(errors="replace") if self.is_bidgate else ""

    def mount(self):
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        for mount in self.container["volumeMounts"]:
            volume, folder = volumes[mount["name"]], self.path(mount["mountPath"])
            folder.parent.mkdir(parents=True, exist_ok=True)
            if claim := volume.get("persistentVolumeClaim"):
                kept = self._kubelet.folder / self.node / claim["claimName"]
                kept.mkdir(parents=True, exist_ok=True)
                if not folder.exists():
                    folder.symlink_to(kept)
            elif "emptyDir" in volume:
                folder.mkdir(exist_ok=True)
            elif (files := self._files_of(volume)) != self._files.get(folder):
                project(folder, files)
                self._files[folder] = files

    def probe(self):
        if not self.is_bidgate:
            return True
        if self.process.poll() is not None:
            self._start()
        probe = self.container["readinessProbe"]["httpGet"]
        with contextlib.suppress(OSError):
            return request(self.ports[probe["port"]], "GET", probe["path"], timeout=5).status == 200
        return False

    def send(self, number):
        if self.process:
            self.process.send_signal(number)

    def _files_of(self, volume):
        files = {}
        for source in volume.get("projected", {"sources": [volume]})["sources"]:
            if "configMap" in source:
                files |= self._api.get(f"{HERE}/configmaps/{source['configMap']['name']}")["data"]
            else:
                data = self._api.get(f"{HERE}/secrets/{source['secret']['name']}")["data"]
                files |= {name: base64.b64decode(text).decode() for name, text in data.items()}
        if "bidgate.yaml" in files:
            files["bidgate.yaml"] = self._on_loopback(yaml.safe_load(files["bidgate.yaml"]))
        return files

    def _on_loopback(self, config):
        for section, port in [("server", "api"), ("webhook", "webhook")]:
            config[section]["listen"] = f"127.0.0.1:{self.ports[port]}"
        config["journal"]["path"] = str(self.path(config["journal"]["path"]))
        config.setdefault("cluster", {})["kubeconfig"] = str(self.path("kubeconfig"))
        del config["provider"]["status_url"]
        config.get("pricing", {}).pop("akt", None)
        config.pop("chain", None)
        assert "://" not in yaml.safe_dump(config), "the daemon would leave this machine"
        return yaml.safe_dump(config)

    def _environment(self, manifest):
        for source in self.container.get("envFrom", []):
            name = source["configMapRef"]["name"]
            yield from self._api.get(f"{HERE}/configmaps/{name}")["data"].items()
        for variable in self.container.get("env", []):
            if "valueFrom" in variable:
                part, field = variable["valueFrom"]["fieldRef"]["fieldPath"].split(".")
                yield variable["name"], manifest[part][field]
            else:
                yield variable["name"], self._inside(variable["value"])

    def _inside(self, word):
        return str(self.path(word)) if word.startswith("/") else word

    def _start(self):
        bound = {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": self.name}}
        account = f"{HERE}/serviceaccounts/{self.spec['serviceAccountName']}"
        answer = self._api.request("POST", f"{account}/token", {"spec": bound})
        self.token = answer["status"]["token"]
        self._kubelet.plane.kubeconfig(self.path("kubeconfig"), {"token": self.token})
        with self.path("log").open("ab") as log:
            self.process = subprocess.Popen(
                [BINARY, *map(self._inside, self.container["args"])], env=clean_env(**self.env),
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)


class Kubelet:
    """Use it in a `with`. `pods` has those that run, by name."""

    def __init__(self, plane, folder, nodes):
        self.plane, self.folder, self._nodes = plane, pathlib.Path(folder), nodes
        self.pods, self.started = {}, []
        self._lost_nodes, self._failure = set(), None
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._threads = [threading.Thread(target=self._repeat, args=job)
                         for job in [(self._sync, 0.1), (self._send_heartbeats, 1)]]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        for pod in self.started:
            pod.send(signal.SIGKILL)
            if pod.process:
                pod.process.wait()
        assert not self._failure, self._failure
        assert not any(mark in self.logs() for mark in SANITIZER_MARKS), self.logs()

    def logs(self):
        return "\n".join(f"== {pod.name} on {pod.node}\n{pod.log()[-3000:]}"
                         for pod in self.started) + f"\n{self._failure or ''}"

    def lose(self, node, only_its_kubelet=False):
        """Nothing more is heard of it. Its processes freeze, with their sockets open."""
        with self._lock:
            self._lost_nodes.add(node)
            if not only_its_kubelet:
                self._signal_all_on(node, signal.SIGSTOP)

    def bring_back(self, node):
        with self._lock:
            self._lost_nodes.remove(node)
            self._signal_all_on(node, signal.SIGCONT)

    def _signal_all_on(self, node, number):
        for pod in self.pods.values():
            if pod.node == node:
                pod.send(number)

    def _repeat(self, job, period):
        try:
            while not self._stop.wait(period):
                job()
        except Exception as failure:
            self._failure = repr(failure)

    def _send_heartbeats(self):
        now = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        for node in set(self._nodes) - self._lost_nodes:
            self.plane.api.request(
                "PATCH", f"{HEARTBEATS}/{node}?fieldManager=kubelet",
                {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
                 "metadata": {"name": node}, "spec": {"renewTime": now}},
                "application/apply-patch+yaml")
            # After each heartbeat, since the controller undoes a Ready that comes without one.
            if not _is_ready(self.plane.api.get(f"/api/v1/nodes/{node}")):
                self.plane.api.patch(f"/api/v1/nodes/{node}/status", {"status": {
                    "conditions": [{"type": "Ready", "status": "True"}]}})

    def _sync(self):
        with self._lock:
            self._sync_pods({each["metadata"]["uid"]: each
                             for each in self.plane.api.get(f"{HERE}/pods")["items"]})

    def _sync_pods(self, manifests):
        known = {pod.uid for pod in self.started}
        for uid, manifest in manifests.items():
            node = manifest["spec"].get("nodeName")
            if node and uid not in known and node not in self._lost_nodes:
                with contextlib.suppress(ApiError):  # As while a volume's source is yet to come.
                    self.started.append(Pod(self, manifest))
                    self.pods = self.pods | {self.started[-1].name: self.started[-1]}
        for pod in self.pods.values():
            with contextlib.suppress(ApiError):
                self._sync_pod(pod, manifests.get(pod.uid))

    def _sync_pod(self, pod, manifest):
        live = manifest and "deletionTimestamp" not in manifest["metadata"]
        was_ready = live and _is_ready(manifest)
        # The Service goes by what the API server says, whatever has become of the pod.
        pod.ready, pod.labels = was_ready, manifest["metadata"]["labels"] if live else {}
        if pod.node in self._lost_nodes:
            return
        if not live:
            return self._end(pod)
        if (ready := pod.probe()) != was_ready or manifest["status"]["phase"] != "Running":
            self.plane.api.patch(f"{HERE}/pods/{pod.name}/status", {"status": {
                "phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}],
                "containerStatuses": [{"name": pod.container["name"], "ready": ready,
                                       "image": pod.container["image"], "imageID": "",
                                       "restartCount": 0, "state": {"running": {}}}]}})
        pod.mount()

    def _end(self, pod):
        if not pod.stopping:
            pod.stopping = True
            pod.send(signal.SIGTERM)
        if pod.process and pod.process.poll() is None:
            return
        self.pods = {name: other for name, other in self.pods.items() if other is not pod}
        self.plane.api.send("DELETE", f"{HERE}/pods/{pod.name}",
                            {"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid}})
