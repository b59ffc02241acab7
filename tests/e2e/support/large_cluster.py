"""A cluster of any size, with objects as bulky as real ones, that costs little to keep and send."""

import hashlib
import json
import random
from typing import Iterator, NamedTuple, Union

from support import kube_objects
from support.kube_objects import Object

CARDS = [("a100", "80Gi", "sxm"), ("h100", "80Gi", "sxm"), ("rtx4090", "24Gi", "pcie")]
SYSTEM_PODS_PER_NODE = 4
WHEN = "2026-01-01T00:00:00Z"


def _owned(value: object) -> Object:
    """The managedFields entry for a value."""
    if isinstance(value, dict):
        return {f"f:{key}": _owned(inner) for key, inner in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return {f'k:{{"name":"{index}"}}': _owned(item) for index, item in enumerate(value[:1])}
    return {}


def _pod_template(lease: bool, gpu: bool) -> bytes:
    pod = kube_objects.pod("%(name)s", "%(node)s", "%(cpu)dm", "%(memory)dMi",
                           namespace="%(namespace)s", lease=lease)
    container = pod["spec"]["containers"][0]
    resources = container["resources"]
    resources["requests"]["ephemeral-storage"] = "1Gi"
    wanted = [{"key": "akash.network", "operator": "In", "values": ["true"]}]
    if gpu:
        resources["requests"]["nvidia.com/gpu"] = "%(gpus)d"
        wanted.append({"key": kube_objects.GPU_LABEL + "a100", "operator": "Gt", "values": ["0"]})
    resources["limits"] = resources["requests"]
    container.update({
        "image": "registry.example/tenant/web:1.4.2", "imagePullPolicy": "IfNotPresent",
        "ports": [{"containerPort": 8080, "protocol": "TCP"}],
        "env": [{"name": f"SETTING_{i}", "value": f"secret-{i}-" + "x" * 24} for i in range(8)],
        "securityContext": {"privileged": False, "allowPrivilegeEscalation": False},
        "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"})
    pod["spec"].update({
        "restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "serviceAccountName": "default",
        "schedulerName": "default-scheduler", "automountServiceAccountToken": False,
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": wanted}]}}},
        "tolerations": [{"key": f"node.kubernetes.io/{key}", "operator": "Exists",
                         "effect": "NoExecute", "tolerationSeconds": 300}
                        for key in ("not-ready", "unreachable")]})
    pod["status"] = {
        "phase": "Running", "hostIP": "192.0.2.1", "podIP": "198.51.100.1", "startTime": WHEN,
        "qosClass": "Guaranteed",
        "conditions": [{"type": kind, "status": "True", "lastProbeTime": None,
                        "lastTransitionTime": WHEN}
                       for kind in ("PodReadyToStartContainers", "Initialized", "Ready",
                                    "ContainersReady", "PodScheduled")],
        "containerStatuses": [{
            "name": "web", "ready": True, "restartCount": 0, "image": container["image"],
            "imageID": "registry.example/tenant/web@sha256:" + "5" * 64,
            "containerID": "containerd://" + "c" * 64, "state": {"running": {"startedAt": WHEN}},
            "allocatedResources": resources["requests"], "resources": resources}]}
    pod["metadata"].update({
        "resourceVersion": "%(version)d", "creationTimestamp": WHEN,
        "uid": "0f8fad5b-d9cb-469f-a165-70867728950e",
        "annotations": {"cni.projectcalico.org/podIP": "198.51.100.1/32"},
        "managedFields": [{"manager": "kubelet", "operation": "Update", "apiVersion": "v1",
                           "time": WHEN, "fieldsType": "FieldsV1",
                           "fieldsV1": _owned({part: pod[part]})} for part in ("spec", "status")]})
    return json.dumps(pod, separators=(",", ":")).encode()


_TEMPLATES = {(lease, gpu): _pod_template(lease, gpu)
              for lease in (False, True) for gpu in (False, True)}


class BulkPod(NamedTuple):
    """Stands for a running pod of about 5 KB."""
    namespace: str
    name: str
    node: str
    cpu_millis: int
    memory_mib: int
    gpus: int = 0
    lease: bool = True

    def encode(self, version: int) -> bytes:
        return _TEMPLATES[self.lease, self.gpus > 0] % {
            b"namespace": self.namespace.encode(), b"name": self.name.encode(),
            b"node": self.node.encode(), b"cpu": self.cpu_millis, b"memory": self.memory_mib,
            b"gpus": self.gpus, b"version": version}


def lease_name(number: int) -> str:
    """As long as the provider's."""
    return hashlib.sha224(str(number).encode()).hexdigest()[:45]


def lease(number: int) -> Object:
    owner = "akash1" + lease_name(-1 - number % 2000)[:38]
    return kube_objects.lease_namespace(lease_name(number), owner, dseq=number)


def _node(index: int, rng: random.Random) -> Object:
    name = f"node-{index:04}.provider.example"
    if rng.random() < 0.6:
        return kube_objects.node(name, rng.choice([64, 96, 128]), "512Gi")
    model, ram, interface = rng.choice(CARDS)
    label = kube_objects.GPU_LABEL + model
    return kube_objects.node(name, rng.choice([96, 128, 192]), "1Ti", 8, model, labels={
        f"{label}.ram.{ram}": "8", f"{label}.interface.{interface}": "8"})


def large_cluster(nodes: int = 5000, pods: int = 150_000,
                  seed: int = 1) -> Iterator[Union[Object, BulkPod]]:
    """Nodes of mixed size and load, two in five with GPUs, and leases of one to five pods."""
    rng = random.Random(seed)
    leases = left_in_lease = 0
    namespace = ""
    for index in range(nodes):
        node = _node(index, rng)
        yield node
        name, room = node["metadata"]["name"], node["status"]["allocatable"]
        count = pods // nodes + (index < pods % nodes)
        busy_gpus = rng.randint(0, int(room.get("nvidia.com/gpu", 0)))
        cpu_millis = int(room["cpu"]) * 1000 * rng.uniform(0.1, 0.6 if busy_gpus else 0.95)
        for slot in range(count):
            if slot < min(SYSTEM_PODS_PER_NODE, count // 2):
                yield BulkPod("kube-system", f"agent-{slot}-{index}", name, 100, 128, lease=False)
                continue
            if left_in_lease == 0:
                leases, left_in_lease = leases + 1, rng.randint(1, 5)
                namespace = lease_name(leases)
                yield lease(leases)
            left_in_lease -= 1
            pod_name = f"web-7d9c6b5f48-{index:04x}{slot:02x}"
            if count - slot <= busy_gpus:
                yield BulkPod(namespace, pod_name, name, 4000, 32768, gpus=1)
            else:
                share = max(int(cpu_millis / count) // 100 * 100, 100)
                yield BulkPod(namespace, pod_name, name, share, rng.choice([512, 2048, 8192]))
