"""Seeded changes to a mock cluster that keep its size, and never use a name twice."""

import itertools
import random
from typing import Any

from support import builders
from support.kube_objects import Object, lease_namespace
from support.large_cluster import BulkPod, large_cluster, lease_name
from support.mock_api_server import MockApiServer


class Churn:
    """A third of the bids are won, and each of those replaces an old lease."""

    def __init__(self, api: MockApiServer, nodes: int, pods: int, seed: int = 1) -> None:
        self._api = api
        self._rng = random.Random(seed)
        self._serial = itertools.count(1_000_000)
        self._nodes: list[Object] = []
        self._leases: list[tuple[Object, list[BulkPod]]] = []
        self.bids = self.declines = self.stale = 0
        for item in large_cluster(nodes, pods, seed):
            api.put(item)
            if isinstance(item, BulkPod):
                if item.lease:
                    self._leases[-1][1].append(item)
            elif item["kind"] == "Node":
                self._nodes.append(item)
            else:
                self._leases.append((item, []))

    def step(self, daemon: Any) -> None:
        """One order, and a few changes."""
        self._order(daemon)
        self._change_pod()
        if self._rng.random() < 0.05:
            self._change_node()

    def _order(self, daemon: Any) -> None:
        rng, number = self._rng, next(self._serial)
        index = rng.randrange(len(self._leases))
        old_namespace, old_pods = self._leases[index]
        owner = f"akash1{lease_name(number)[:38]}"
        cpu, memory_gi, gpus = rng.choice([1, 2, 4, 200]), rng.choice([1, 4]), rng.random() < 0.1
        decision = daemon.bid(builders.order(cpu=cpu, memory_gi=memory_gi, gpus=int(gpus),
                                             count=len(old_pods)), owner=owner)
        self.bids += decision["bid"]
        self.declines += not decision["bid"]
        self.stale += "inventory_stale" in builders.codes(decision)
        if not decision["bid"] or rng.random() > 1 / 3:
            return
        planned = [part["node"] for part in decision["placement"] for _ in range(part["replicas"])]
        namespace = lease_namespace(lease_name(number), owner)
        pods = [BulkPod(lease_name(number), f"web-{number}-{i}", "", cpu * 1000, memory_gi * 1024,
                        int(gpus)) for i in range(len(planned))]
        bound = [pod._replace(node=node if rng.random() < 0.8 else self._any_node())
                 for pod, node in zip(pods, planned)]
        self._api.put(namespace, *pods, *bound)
        self._api.delete(*old_pods, old_namespace)
        self._leases[index] = namespace, bound

    def _change_pod(self) -> None:
        pods = self._rng.choice(self._leases)[1]
        index = self._rng.randrange(len(pods))
        if self._rng.random() < 0.5:
            self._api.delete(pods[index])
            pods[index] = pods[index]._replace(name=f"web-{next(self._serial)}",
                                               node=self._any_node())
        else:
            pods[index] = pods[index]._replace(cpu_millis=self._rng.randrange(1, 30) * 100)
        self._api.put(pods[index])

    def _change_node(self) -> None:
        """A node that is replaced leaves its pods behind for a while, as it can in life."""
        index = self._rng.randrange(len(self._nodes))
        node = self._nodes[index] | {"spec": {"unschedulable": self._rng.random() < 0.1}}
        if self._rng.random() < 0.2:
            self._api.delete(node)
            name = node["metadata"]["name"]
            self._api.delete(*(pod for pod in list(self._api.objects["pods"].values())
                               if isinstance(pod, BulkPod) and pod.node == name and not pod.lease))
            node["metadata"] = node["metadata"] | {"name": f"node-{next(self._serial)}"}
            self._api.put(*(BulkPod("kube-system", f"agent-{next(self._serial)}",
                                    node["metadata"]["name"], 100, 128, lease=False)
                            for _ in range(4)))
        self._nodes[index] = node
        self._api.put(node)

    def _any_node(self) -> str:
        return str(self._rng.choice(self._nodes)["metadata"]["name"])
