"""The objects of a running cluster, and orders as the provider writes them."""

from support import kube_objects

GI = 1 << 30
OWNER = "akash1tenant"
CAPABILITIES = "akash.network/capabilities"


def node(name, cpu=16, memory="64Gi", gpus=0, model="a100", ram="80Gi", interface="sxm",
         storage="1000Gi", pods=110, classes=(), labels=None):
    """With all the labels that Akash's inventory operator gives it."""
    card = kube_objects.GPU_LABEL + model
    more = {f"{CAPABILITIES}.storage.class.{storage_class}": "1" for storage_class in classes}
    if gpus:
        more |= {f"{card}.ram.{ram}": str(gpus), f"{card}.interface.{interface}": str(gpus)}
    return kube_objects.node(name, cpu, memory, gpus, model, storage, pods, more | (labels or {}))


def pod(name, node_name, cpu=1, memory="1Gi", gpus=0, namespace="default", lease=False):
    """Running and ready, or pending if it has no node."""
    made = kube_objects.pod(name, node_name or "", cpu, memory, gpus, namespace, lease)
    resources = made["spec"]["containers"][0]["resources"]
    resources["requests"] |= resources.get("limits", {})
    resources["limits"] = dict(resources["requests"])
    running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    return made | {"status": running if node_name else {"phase": "Pending"}}


def lease_namespace(name, owner=OWNER, created="2025-01-01T00:00:00Z"):
    made = kube_objects.lease_namespace(name, owner)
    made["metadata"]["creationTimestamp"] = created
    return made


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
