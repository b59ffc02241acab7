"""A bid just after a cluster event, while many lease pods wait for a node, against while none do.

Two daemons follow like clusters and take turns, so that both meet the same noise.
"""

import argparse
import contextlib
import itertools
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

import yaml
from support import builders
from support.daemon import ROOT, Daemon
from support.kube_objects import Object
from support.large_cluster import large_cluster, lease
from support.mock_api_server import MockApiServer
from support.raw_http import connect, head
from support.waiting import wait_until

MOST_TIMES = 3
PODS_PER_NODE = 10
SECONDS_TO_DELIVER = 0.004


class Crowd(NamedTuple):
    size: Callable[[random.Random], tuple[float, int, int]]  # CPUs, GiB and GPUs.
    steered: bool = False


def small(rng: random.Random) -> tuple[float, int, int]:
    return rng.uniform(0.5, 16), rng.randint(1, 64), rng.choice([0, 0, 0, 0, 1, 2])


def too_large(rng: random.Random) -> tuple[float, int, int]:
    return rng.choice([(rng.uniform(200, 300), 8, 0), (rng.uniform(1, 8), 2000, 0),
                       (rng.uniform(1, 8), 8, 9)])


def large(rng: random.Random) -> tuple[float, int, int]:
    return rng.uniform(50, 150), rng.randint(64, 600), rng.choice([0, 0, 0, 4])


CROWDS = {"fit nowhere": Crowd(too_large), "all fit": Crowd(small),
          "compete for room": Crowd(large), "were steered": Crowd(small, steered=True)}


class Site:
    """A daemon on a mock API server, and the events that can befall it."""

    def __init__(self, stack: contextlib.ExitStack, nodes: int) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.api = stack.enter_context(MockApiServer(folder))
        self.api.put(*large_cluster(nodes, nodes * PODS_PER_NODE))
        self.nodes = [node for node in self.api.objects["nodes"].values() if isinstance(node, dict)]
        self.daemon = Daemon(folder, {
            "cluster": {"kubeconfig": str(self.api.kubeconfig(folder / "kubeconfig"))},
            "reserve": yaml.safe_load((ROOT / "config/bidgate.yaml").read_text())["reserve"],
            "journal": {"path": "journal.db"}})
        stack.callback(self.daemon.stop)
        self.daemon.start(wait="/livez")
        wait_until(lambda: self.daemon.get("/health").status == 200, "the first sync", timeout=600)
        self.rng = random.Random(1)
        self.numbers = itertools.count(1_000_000)
        self.crowd = Crowd(small)
        self.waiting: list[Object] = []
        self.running: list[Object] = []

    def some_node(self) -> str:
        return str(self.rng.choice(self.nodes)["metadata"]["name"])

    def new_pod(self, crowd: Crowd, node: str = "") -> Object:
        cpus, gib, gpus = crowd.size(self.rng)
        pod: Object = builders.pod("web", node, f"{cpus * 1000:.0f}m", f"{gib}Gi", gpus,
                                   f"lease-{next(self.numbers)}", lease=True)
        if crowd.steered:
            name = {"key": "metadata.name", "operator": "In", "values": [self.some_node()]}
            pod["spec"]["affinity"] = {"nodeAffinity": {
                "preferredDuringSchedulingIgnoredDuringExecution": [
                    {"weight": 100, "preference": {"matchFields": [name]}}]}}
        return pod

    def gather(self, crowd: Crowd, pods: int) -> int:
        """Makes these the pods that wait, and returns how many of them are expected on a node."""
        self.api.delete(*self.waiting)
        self.crowd, self.waiting = crowd, [self.new_pod(crowd) for _ in range(pods)]
        marker = self.new_pod(Crowd(lambda _: (1, 1, 0)), self.nodes[-1]["metadata"]["name"])
        used = self.totals()["used"]
        self.api.put(*self.waiting, marker)
        wait_until(lambda: self.totals()["used"] != used, "the crowd")
        return int(self.totals()["pending"]["pods"])

    def totals(self) -> Object:
        return dict(self.daemon.json("/v1/inventory")["totals"])

    def add_pod(self) -> None:
        self.running.append(self.new_pod(Crowd(small), self.some_node()))
        self.api.put(self.running[-1])

    def delete_pod(self) -> None:
        self.api.delete(self.running.pop())

    def add_waiting_pod(self) -> None:
        if not self.waiting:
            return self.add_pod()
        self.waiting.append(self.new_pod(self.crowd))
        self.api.put(self.waiting[-1])

    def bind_pod(self) -> None:
        if not self.waiting:
            return self.add_pod()
        pod = self.waiting.pop(self.rng.randrange(len(self.waiting)))
        self.api.put(pod | {"spec": pod["spec"] | {"nodeName": self.some_node()}})

    def cordon_or_open_node(self) -> None:
        at = self.rng.randrange(10)
        node = self.nodes[at]
        self.nodes[at] = node | {"spec": {"unschedulable": not node["spec"].get("unschedulable")}}
        self.api.put(self.nodes[at])

    def add_lease(self) -> None:
        self.api.put(lease(next(self.numbers)))

    def state_thread_seconds(self) -> float:
        pid = self.daemon.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9

    def bid_after(self, event: Callable[["Site"], None]) -> tuple[float, float]:
        """The bid's time, and the state thread's for both, so that no cost hides in the event."""
        body = json.dumps(builders.order(cpu=self.rng.randint(1, 20) / 10)).encode()
        request = head("POST", "/v1/bid", Accept="text/plain", X_Akash_Owner=builders.OWNER,
                       Content_Length=len(body)) + body
        with connect(self.daemon.port) as client:
            busy = self.state_thread_seconds()
            event(self)
            time.sleep(SECONDS_TO_DELIVER)
            began = time.perf_counter()
            client.sendall(request)
            answer = client.recv(65536)
            took = time.perf_counter() - began
            if b"\r\n\r\nbid " not in answer:
                raise RuntimeError(f"no bid: {answer!r}")
            time.sleep(0.001)  # A thread's time is added up when it next sleeps.
            return took, self.state_thread_seconds() - busy


EVENTS: dict[str, Callable[[Site], None]] = {
    "a pod is added": Site.add_pod,
    "a pod is deleted": Site.delete_pod,
    "one more pod waits": Site.add_waiting_pod,
    "a waiting pod is bound": Site.bind_pod,
    "a node changes": Site.cordon_or_open_node,
    "a lease comes": Site.add_lease,
    "only the last bid's hold": lambda site: None,
}


def compare(name: str, crowded: Site, quiet: Site, turns: int) -> bool:
    pairs = [(crowded.bid_after(EVENTS[name]), quiet.bid_after(EVENTS[name])) for _ in range(turns)]
    line, met = f"  {name:26}", True
    for measure, label in enumerate(["bid", "state thread"]):
        ours, base = (statistics.median(pair[side][measure] for pair in pairs) for side in (0, 1))
        line += f"{label} {ours * 1e6:6.0f} /{base * 1e6:5.0f} us ={ours / base:5.2f}   "
        met &= ours / base <= MOST_TIMES
    print(f"{line}at most {MOST_TIMES}: {'ok' if met else 'MISSED'}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pods", type=int, default=2000, help="that wait")
    parser.add_argument("--turns", type=int, default=41, help="of each event")
    options = parser.parse_args()
    met = True
    with contextlib.ExitStack() as stack:
        crowded, quiet = Site(stack, options.nodes), Site(stack, options.nodes)
        for kind, crowd in CROWDS.items():
            expected = crowded.gather(crowd, options.pods)
            print(f"{options.pods} pods that {kind}, of which {expected} are expected on a node:")
            for name in EVENTS:
                met &= compare(name, crowded, quiet, options.turns)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
