"""Kubernetes objects as Akash makes them, for a snapshot, the mock or a real API server."""

import json
from pathlib import Path
from typing import Any, Iterable, Optional, Union

Object = dict[str, Any]
Amount = Union[int, float, str]

GPU_LABEL = "akash.network/capabilities.gpu.vendor.nvidia.model."


def node(name: str, cpu: Amount = 32, memory: str = "128Gi", gpus: int = 0, model: str = "a100",
         storage: str = "1Ti", pods: int = 110, labels: Optional[dict[str, str]] = None) -> Object:
    """A Ready node that takes leases."""
    room = {"cpu": str(cpu), "memory": memory, "ephemeral-storage": storage, "pods": str(pods)}
    all_labels = {"akash.network": "true", "kubernetes.io/hostname": name}
    if gpus:
        room["nvidia.com/gpu"] = str(gpus)
        all_labels[GPU_LABEL + model] = str(gpus)
    return {
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": all_labels | (labels or {})},
        "spec": {},
        "status": {"capacity": dict(room), "allocatable": room,
                   "conditions": [{"type": "Ready", "status": "True"}]},
    }


def lease_namespace(name: str, owner: str, dseq: int = 1) -> Object:
    lease = {"owner": owner, "dseq": str(dseq), "gseq": "1", "oseq": "1", "provider": "akash1us"}
    labels = {f"akash.network/lease.id.{key}": value for key, value in lease.items()}
    return {"apiVersion": "v1", "kind": "Namespace",
            "metadata": {"name": name, "labels": {"akash.network": "true"} | labels}}


def pod(name: str, node_name: str = "", cpu: Amount = 1, memory: str = "1Gi", gpus: int = 0,
        namespace: str = "default", lease: bool = False) -> Object:
    resources = {"requests": {"cpu": str(cpu), "memory": memory}}
    if gpus:
        resources["limits"] = {"nvidia.com/gpu": str(gpus)}
    labels = {"akash.network": "true", "akash.network/namespace": namespace,
              "akash.network/manifest-service": "web"}
    spec: Object = {"containers": [{"name": "web", "image": "web", "resources": resources}]}
    if node_name:
        spec["nodeName"] = node_name
    return {"apiVersion": "v1", "kind": "Pod", "spec": spec,
            "metadata": {"name": name, "namespace": namespace, "labels": labels if lease else {}}}


def write_snapshot(path: Path, objects: Iterable[Object]) -> Path:
    path.write_text(json.dumps({"apiVersion": "v1", "items": list(objects), "kind": "List"}))
    return path


def write_kubeconfig(path: Path, cluster: Object, user: Object) -> Path:
    """Replaces the file in one step, so that a reader never sees half of it."""
    draft = path.with_name(path.name + ".new")
    draft.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    }))
    draft.chmod(0o600)
    return draft.replace(path)
