"""The orders that are timed. Each list is the same in every run."""

import json
import random
from typing import Any, Callable

from support.builders import order, service
from support.large_cluster import CARDS
from support.raw_http import head
from support.sdl import sdl_document

COUNT = 1000
Orders = list[tuple[str, bytes]]  # Each with its owner.


def _draw(one: Callable[[random.Random, int], list[object]]) -> Orders:
    rng = random.Random(1)
    return [(f"akash1bench{rng.randrange(500):033}", json.dumps(order(*one(rng, index))).encode())
            for index in range(COUNT)]


def _gpu_service(rng: random.Random, gpus: int, cpu_each: float) -> object:
    return service(cpu_each * gpus, 4 * cpu_each * gpus, 1, gpus, rng.choice(CARDS)[0])


def bids() -> Orders:
    """So small that 50 nodes have room for as many as the daemon will hold."""
    def one(rng: random.Random, index: int) -> list[object]:
        if index % 1000 == 0:
            return [_gpu_service(rng, 1, 1)]
        return [service(rng.randint(10, 50) / 1000, rng.randint(16, 128) / 1024,
                        rng.randint(16, 128) / 1024, count=rng.randint(1, 2))
                for _ in range(rng.randint(1, 2))]
    return _draw(one)


def too_large() -> Orders:
    """For most nodes, or for what the reserve leaves of them."""
    def one(rng: random.Random, index: int) -> list[object]:
        return [[service(rng.randint(100, 190), rng.randint(4, 64)),
                 service(rng.randint(1, 8), rng.randint(1000, 1020)),
                 _gpu_service(rng, rng.randint(9, 16), 4)][index % 3]]
    return _draw(one)


def mixed() -> Orders:
    """Of real sizes, one in four with GPUs. Their holds fill a small cluster."""
    def one(rng: random.Random, index: int) -> list[object]:
        if index % 4 == 0:
            return [_gpu_service(rng, rng.choice([1, 1, 1, 2, 4]), rng.choice([2, 4, 8]))]
        return [service(rng.choice([0.5, 1, 2, 4, 8, 16]), rng.choice([1, 2, 8, 16]),
                        rng.randint(1, 20), count=rng.choice([1, 1, 2, 3]))
                for _ in range(rng.choice([1, 1, 2]))]
    return _draw(one)


def slow_sdl() -> dict[str, object]:
    """100 placements, each with 10 services of its own sizes, and too large for the cluster."""
    document: dict[str, Any] = sdl_document()
    profiles, service_of = document["profiles"], document["services"]["web"]
    price = profiles["placement"]["anywhere"]["pricing"]["web"]
    document["services"], document["deployment"], profiles["placement"] = {}, {}, {}
    for number in range(1000):
        name, place = f"s{number}", f"p{number // 10}"
        sized = sdl_document(cpu=f"{40_000 + 50 * number}m", memory=f"{8 + number % 50}Gi")
        document["services"][name] = service_of
        document["deployment"][name] = {place: {"profile": name, "count": 500}}
        profiles["compute"][name] = sized["profiles"]["compute"]["web"]
        profiles["placement"].setdefault(place, {"pricing": {}})["pricing"][name] = price
    return document


def as_requests(orders: Orders, path: str = "/v1/bid") -> list[bytes]:
    return [head("POST", path, Accept="text/plain", X_Akash_Owner=owner, Content_Length=len(body))
            + body for owner, body in orders]
