"""A large provider's past: its cluster, its leases on the chain, and the journal that led there."""

import datetime
import os
import random
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator, NamedTuple

import yaml
from support.builders import GI, order
from support.kube_objects import GPU_LABEL, Object
from support.large_cluster import CARDS, BulkPod, large_cluster
from support.mock_chain import BLOCK_SECONDS

DAYS = 60
PODS_PER_NODE = 30
NETWORK, HEIGHT = "akashnet-2", 20_000_000
LEASE_ID = "akash.network/lease.id."
# It has been observing, so leases have stranded GPUs. The size lets every story stay.
CONFIG = {"mode": "observe", "journal": {"path": "journal.db", "max_size": "4Gi"},
          "reserve": {"per_idle_gpu": {"adaptive": True, "cpu": 12, "memory": "32Gi"}}}


class Tenancy(NamedTuple):
    namespace: str
    owner: str
    dseq: int
    age_blocks: int
    pods: list[BulkPod]


def _bytes(amount: str) -> int:
    return int(amount[:-2]) * int(GI) * {"Gi": 1, "Ti": 1024}[amount[-2:]]


def _card_of(node: Object) -> str:
    labels = node["metadata"]["labels"]
    return next((" ".join(card) for card in CARDS if GPU_LABEL + card[0] in labels), "")


class Past:
    """Its files are in `folder`, and are made unless they are there."""

    def __init__(self, folder: Path, nodes: int, orders: int) -> None:
        self._folder = folder / f"{nodes}-nodes-{orders}-orders"
        stamp = self._folder / "end"
        self.end = int(stamp.read_text()) if stamp.exists() else int(time.time())
        self.objects = list(large_cluster(nodes, nodes * PODS_PER_NODE))
        self.nodes = [item for item in self.objects
                      if isinstance(item, dict) and item["kind"] == "Node"]
        self.tenancies = self._date_the_leases()
        if not stamp.exists():
            self._record(orders)
            stamp.write_text(str(self.end))

    def copy_to(self, folder: Path) -> None:
        for path in self._folder.glob("journal.db*"):
            shutil.copy(path, folder)
        os.sync()  # Or the disk would still be busy with them during the measures.

    def put_on(self, chain: Any) -> None:
        wanted = order()
        for each in self.tenancies:
            price = sum(pod.cpu_millis // 500 + 1 + 1500 * pod.gpus for pod in each.pods)
            chain.old_lease(wanted, price, HEIGHT - each.age_blocks, owner=each.owner,
                            dseq=each.dseq)

    def _created(self, tenancy: Tenancy) -> int:
        return self.end - tenancy.age_blocks * int(BLOCK_SECONDS)

    def _date_the_leases(self) -> list[Tenancy]:
        rng, tenancies = random.Random(1), list[Tenancy]()
        for item in self.objects:
            if isinstance(item, BulkPod):
                if item.lease:
                    tenancies[-1].pods.append(item)
            elif item["kind"] == "Namespace":
                metadata = item["metadata"]
                owner, dseq = (metadata["labels"][LEASE_ID + key] for key in ("owner", "dseq"))
                tenancies.append(Tenancy(metadata["name"], owner, int(dseq),
                                         rng.randrange(DAYS * 86_400 // BLOCK_SECONDS - 10), []))
                created = datetime.datetime.fromtimestamp(self._created(tenancies[-1]),
                                                          datetime.timezone.utc)
                metadata["creationTimestamp"] = f"{created:%Y-%m-%dT%H:%M:%SZ}"
        return tenancies

    def _lines(self) -> Iterator[str]:
        """As cluster_file.cpp reads them."""
        cards = {node["metadata"]["name"]: _card_of(node) for node in self.nodes}

        def words_of(pod: BulkPod) -> str:
            card = cards[pod.node] if pod.gpus else ""
            return f"{pod.node} {pod.cpu_millis} {pod.memory_mib << 20} {pod.gpus} {card}"

        for node in self.nodes:
            name, room = node["metadata"]["name"], node["status"]["allocatable"]
            yield (f"node {name} {int(room['cpu']) * 1000} {_bytes(room['memory'])} "
                   f"{_bytes(room['ephemeral-storage'])} {room['pods']} "
                   f"{room.get('nvidia.com/gpu', 0)} {cards[name]}")
        for item in self.objects:
            if isinstance(item, BulkPod) and not item.lease:
                yield f"own_pod {words_of(item)}"
        for each in self.tenancies:
            yield f"lease {each.namespace} {each.owner} {each.dseq} {self._created(each)}"
            yield from (f"lease_pod {words_of(pod)}" for pod in each.pods)

    def _record(self, orders: int) -> None:
        began = time.monotonic()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        config = self._folder / "bidgate.yaml"
        config.write_text(yaml.safe_dump(CONFIG))
        arguments = (config, orders, NETWORK, HEIGHT, self.end - DAYS * 86_400, self.end)
        subprocess.run([Path(os.environ["BIDGATE_BUILD"], "make_history"), *map(str, arguments)],
                       input="\n".join(self._lines()) + "\n", text=True, check=True)
        print(f"Making {DAYS} days of history took {time.monotonic() - began:.0f} s.")
