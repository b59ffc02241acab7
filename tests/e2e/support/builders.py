"""Orders as the provider writes them to the hook."""

GI = 1 << 30
OWNER = "akash1tenant"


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
