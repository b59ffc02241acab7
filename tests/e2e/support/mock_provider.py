"""An Akash provider, as far as bidgate can tell: its inventory, its hook and its /status."""

import contextlib
import dataclasses
import http.client
import json
import re
import socket
import ssl
import threading
from collections import Counter

import pytest

from support.authority import Authority
from support.builders import CAPABILITIES, OWNER
from support.json_server import JsonServer

# The status's names for resources, and Kubernetes'.
RESOURCES = {"cpu": "cpu", "gpu": "nvidia.com/gpu", "memory": "memory",
             "storage_ephemeral": "ephemeral-storage"}
UNITS = {"": 1, "m": 1e-3, "k": 1e3, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40}


def amounts_in(quantities):
    amounts = Counter()
    for name, key in RESOURCES.items():
        number, unit = re.fullmatch(r"([\d.]+)(\w*)", quantities.get(key, "0")).groups()
        amounts[name] = round(float(number) * UNITS[unit] * (1000 if name == "cpu" else 1))
    return amounts


def replica_of(service):
    ephemeral = sum(each["size"] for each in service["storage"] if each["class"] == "ephemeral")
    return Counter(cpu=service["cpu"], gpu=service["gpu"]["units"], memory=service["memory"],
                   storage_ephemeral=ephemeral)


def labels_of(service):
    """Those that a node needs for it."""
    labels = {f"{CAPABILITIES}.storage.class.{volume['class']}" for volume in service["storage"]
              if volume["class"] not in ("ephemeral", "ram")}
    if service["gpu"]["units"]:
        for vendor, card in service["gpu"]["attributes"]["vendor"].items():
            model = f"{CAPABILITIES}.gpu.vendor.{vendor}.model.{card['model']}"
            labels |= {model} | {f"{model}.{key}.{card[key]}" for key in ("ram", "interface")
                                 if key in card}
    return labels


@dataclasses.dataclass(eq=False)
class Offer:
    """An order's way through the provider. `hook` stays None if it found no room."""

    order: dict
    owner: str
    hook: object = None
    active: bool = False

    @property
    def bid(self):
        return self.hook is not None and self.hook.returncode == 0

    def totals(self):
        return {name: sum(replica_of(service)[name] * service["count"]
                          for service in self.order["resources"]) for name in RESOURCES}


class MockProvider:
    """Takes each order off its own view, on the first node by name that fits, before the hook runs.
    Dropping a reservation gives nothing back: only rebuild() does, which follow() calls on every
    event of a pod on one of its nodes.
    """

    def __init__(self, folder, nodes, storage=None):
        self._lock = threading.RLock()
        self._allocatable = {node["metadata"]["name"]: amounts_in(node["status"]["allocatable"])
                             for node in sorted(nodes, key=lambda node: node["metadata"]["name"])}
        self._labels = {node["metadata"]["name"]: node["metadata"]["labels"] for node in nodes}
        self._pods = {}
        self._reservations = []
        self._watch = None
        self.storage = dict(storage or {})
        self.rebuilds = 0
        self.rebuild()
        # Nobody trusts the authority, and the name is not the one that is asked for.
        certificate = Authority(folder).issue("provider", "DNS:provider.invalid")
        self.server = JsonServer(self.status, "/status", certificate)

    def offer(self, daemon, order, owner=OWNER, drop_declined=True):
        offer = self.reserve(order, owner)
        if offer in self._reservations:
            offer.hook = daemon.hook(order, owner)
            if drop_declined and not offer.bid:
                self.drop(offer)
        return offer

    def reserve(self, order, owner=OWNER):
        offer = Offer(order, owner)
        with self._lock:
            if self._take(order):
                self._reservations.append(offer)
                self._counted.append(offer)
        return offer

    def drop(self, offer):
        """The order was declined, the bid was lost, or the lease has ended."""
        with self._lock:
            self._reservations.remove(offer)

    def activate(self, offer):
        """All the lease's replicas are available."""
        with self._lock:
            offer.active = True
            self.rebuild()

    def rebuild(self):
        with self._lock:
            self._free = {name: Counter(room) for name, room in self._allocatable.items()}
            for node, request in self._pods.values():
                self._free[node].subtract(request)
            self._free_storage = dict(self.storage)
            for offer in self._reservations:
                if not offer.active:
                    self._take(offer.order)
            self._counted = list(self._reservations)
            self.rebuilds += 1

    def leaks(self):
        """Whether the view still has a dropped reservation taken off."""
        with self._lock:
            return any(offer not in self._reservations for offer in self._counted)

    def status(self):
        with self._lock:
            inventory = {
                "active": [offer.totals() for offer in self._reservations if offer.active],
                "pending": [offer.totals() for offer in self._reservations if not offer.active],
                "available": {"nodes": [
                    {"name": name, "allocatable": dict(self._allocatable[name]),
                     "available": {key: max(value, 0) for key, value in free.items()}}
                    for name, free in self._free.items()]},
            }
            if self._free_storage:
                inventory["available"]["storage"] = [
                    {"class": name, "size": size} for name, size in self._free_storage.items()]
        return {"cluster": {"inventory": {key: value for key, value in inventory.items() if value}}}

    def follow(self, control_plane):
        """Does the inventory operator's part, on a real API server."""
        pods = control_plane.api.get("/api/v1/pods")
        for pod in pods["items"]:
            self._on_pod("ADDED", pod)
        tls = ssl.create_default_context(cafile=control_plane.ca_file)
        self._watch = http.client.HTTPSConnection("127.0.0.1", control_plane.port, context=tls)
        version = pods["metadata"]["resourceVersion"]
        self._watch.request("GET", f"/api/v1/pods?watch=1&resourceVersion={version}",
                            headers={"Authorization": f"Bearer {control_plane.reader_token}"})
        threading.Thread(target=self._read_events, args=(self._watch.getresponse(),),
                         daemon=True).start()

    def close(self):
        if self._watch:
            with contextlib.suppress(OSError):
                self._watch.sock.shutdown(socket.SHUT_RDWR)
        self.server.__exit__()

    def _read_events(self, stream):
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            for line in stream:
                event = json.loads(line)
                self._on_pod(event["type"], event["object"])

    def _on_pod(self, change, pod):
        node = pod["spec"].get("nodeName")
        if node not in self._allocatable:
            return
        with self._lock:
            # It counts a pod that has Failed or Succeeded too, until that is deleted.
            self._pods[pod["metadata"]["uid"]] = (node, sum(
                (amounts_in(container["resources"].get("requests", {}))
                 for container in pod["spec"]["containers"]), Counter()))
            if change == "DELETED":
                del self._pods[pod["metadata"]["uid"]]
            self.rebuild()

    def _take(self, order):
        free, storage = dict(self._free), dict(self._free_storage)
        for service in reversed(order["resources"]):
            replica = replica_of(service)
            replica["memory"] += sum(each["size"] for each in service["storage"]
                                     if each["class"] == "ram")
            for _ in range(service["count"]):
                node = next((name for name, room in free.items()
                             if replica <= room and labels_of(service) <= set(self._labels[name])),
                            None)
                if node is None:
                    return False
                free[node] = Counter({name: free[node][name] - replica[name] for name in RESOURCES})
                for volume in service["storage"]:
                    if volume["class"] not in ("ephemeral", "ram"):
                        storage[volume["class"]] = storage.get(volume["class"], 0) - volume["size"]
        if any(size < 0 for size in storage.values()):
            return False
        self._free, self._free_storage = free, storage
        return True


@pytest.fixture
def start_provider(tmp_path):
    with contextlib.ExitStack() as providers:
        yield lambda *arguments, **options: providers.enter_context(
            contextlib.closing(MockProvider(tmp_path, *arguments, **options)))
