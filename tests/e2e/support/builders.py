"""Kubernetes objects as kubectl prints them, and orders as the provider writes them."""

GI = 1 << 30
OWNER = "akash1tenant"
CAPABILITIES = "akash.network/capabilities"


def node(name, cpu=16, memory="64Gi", gpus=0, model="a100", ram="80Gi", interface="sxm",
         storage="1000Gi", pods=110, classes=(), labels=None):
    all_labels = {"akash.network": "true", "kubernetes.io/hostname": name}
    room = {"cpu": str(cpu), "memory": memory, "ephemeral-storage": storage, "pods": str(pods)}
    if gpus:
        card = f"{CAPABILITIES}.gpu.vendor.nvidia.model.{model}"
        for key in (card, f"{card}.ram.{ram}", f"{card}.interface.{interface}"):
            all_labels[key] = str(gpus)
        room["nvidia.com/gpu"] = str(gpus)
    for storage_class in classes:
        all_labels[f"{CAPABILITIES}.storage.class.{storage_class}"] = "1"
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": all_labels | (labels or {})},
        "spec": {},
        "status": {
            "capacity": dict(room),
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def pod(name, node_name, cpu=1, memory="1Gi", gpus=0, namespace="default", lease=False):
    """With `lease`, it is labelled as a tenant's pod. With no node, it is not bound yet."""
    requests = {"cpu": str(cpu), "memory": memory}
    if gpus:
        requests["nvidia.com/gpu"] = str(gpus)
    labels = {}
    if lease:
        labels = {
            "akash.network": "true",
            "akash.network/namespace": namespace,
            "akash.network/manifest-service": "web",
        }
    resources = {"requests": requests, "limits": dict(requests)}
    spec = {"containers": [{"name": "web", "image": "web", "resources": resources}]}
    status = {"phase": "Pending"}
    if node_name:
        spec["nodeName"] = node_name
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def lease_namespace(name, owner=OWNER, created="2025-01-01T00:00:00Z"):
    lease = {"owner": owner, "dseq": "1", "gseq": "1", "oseq": "1", "provider": "akash1provider"}
    labels = {f"akash.network/lease.id.{key}": value for key, value in lease.items()}
    labels["akash.network"] = "true"
    metadata = {"name": name, "labels": labels, "creationTimestamp": created}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def snapshot(objects):
    return {"apiVersion": "v1", "kind": "List", "items": list(objects)}


def service(cpu=1, memory_gi=1, storage_gi=1, gpus=0, model="a100", count=1, endpoints=1, ips=0,
            volumes=()):
    """`volumes` are further ones, as (class, GiB)."""
    attributes = {"vendor": {"nvidia": {"model": model}}} if gpus else {}
    storage = [("ephemeral", storage_gi), *volumes]
    return {
        "memory": int(memory_gi * GI),
        "cpu": round(cpu * 1000),
        "gpu": {"units": gpus, "attributes": attributes},
        "storage": [{"class": name, "size": int(size * GI)} for name, size in storage],
        "count": count,
        "endpoint_quantity": endpoints,
        "ip_lease_quantity": ips,
    }


def order(*services, amount="1000000", denom="uact", **one_service):
    """order(cpu=4) has one service. order() costs 5.745402 uact at the default rates."""
    return {
        "resources": list(services) or [service(**one_service)],
        "price": {"denom": denom, "amount": amount},
        "price_precision": 6,
    }


def codes(decision):
    return [reason["code"] for reason in decision["reasons"]]
