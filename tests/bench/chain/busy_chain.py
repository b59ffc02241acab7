"""A chain with the same busy market in every block, served from bytes that are made once.

Each of 100 owners places an order in each block, with the height as its dseq. One such round is
played on the mock chain. A block is that round's bytes, with other heights written in.
"""

import base64
import collections
import json
import random
import time
from typing import Any, Callable

from support import chain_shapes as shapes
from support.builders import order, service
from support.chain_codec import Codec
from support.mock_chain import BLOCK_SECONDS, US, MockChain

ORDERS, BIDS = 100, 30
EMPTY_BLOCKS = 20_000_000
# The height of the round that is played. Every height in use has as many digits, and as many bytes.
PLAYED = 77_777_777
# How many blocks after an order its bids come, it is leased or given up, and its lease ends.
BID_AGE, CHOICE_AGE, END_AGE = 1, 3, 300


def _address(role: str, number: int) -> str:
    return f"akash1{role}{number}".ljust(44, "q")


def _varint(height: int) -> bytes:
    return bytes(height >> shift & 0x7f | 0x80 * (shift < 21) for shift in (0, 7, 14, 21))


def _place(chain: Any, number: int, rng: random.Random) -> Any:
    """One in ten reaches our hook. The others need what we lack, and three of them take a GPU."""
    owner = _address("tenant", number)
    if number % 10 == 0:
        return chain.order(order(cpu=0.5), owner, PLAYED)
    services = [service(rng.choice([0.5, 2, 8]), rng.choice([1, 8, 32]), count=rng.choice([1, 2]),
                        volumes=[("beta3", 100)] * rng.randint(0, 1))
                for _ in range(rng.choice([1, 1, 2, 3]))]
    models = [[], ["h100"], ["h100", "h200"], ["*"]][number % 10] if number % 10 < 4 else []
    if models:
        services[0] = service(8, 64, gpus=2)
    return chain.order(order(*services, amount="600000"), owner, PLAYED, models=models,
                       required={"region": "eu-central"}, any_of=[_address("auditor", 0)])


class BusyChain:
    """`orders` are the round's, and `requests` counts each kind of request."""

    def __init__(self, codec: Codec, our_price: str, ago: float) -> None:
        self.height = EMPTY_BLOCKS
        self.requests: collections.Counter[str] = collections.Counter()
        self._epoch = time.time() - ago
        self._answers: dict[str, tuple[str, bytes]] = {}
        self._mock = MockChain(codec, height=PLAYED - 1)
        self._mock.server.stop()
        # Our one lease of each round, at its true heights.
        self._won = MockChain(codec, height=EMPTY_BLOCKS)
        self._won.server.stop()
        self._our_price = our_price
        rng = random.Random(1)
        self.orders = [_place(self._mock, number, rng) for number in range(ORDERS)]
        self._stages = {0: self._commit()}
        self._play(BID_AGE, lambda number, placed: self._bid(number, placed, our_price, rng))
        self._play(CHOICE_AGE, self._choose)
        self._play(END_AGE, lambda _, placed: placed.closed or self._mock.close(placed))

    @property
    def forbidden(self) -> list[str]:
        return [*self._mock.forbidden, *self._won.forbidden]

    def answer(self, method: str, target: str) -> tuple[int, bytes]:
        route, _, argument = target[1:].partition("?height=")
        answer: tuple[int, bytes]
        if route == "status":
            answer = shapes.status("akashnet-2", 1, self.height, self._time_of, False)
        elif route == "header":
            answer = shapes.header("akashnet-2", int(argument), self._time_of(int(argument)))
        elif route == "block_results":
            answer = 200, self.block(int(argument))
        else:
            route, answer = self._query(method, target)
        self.requests[route] += 1
        return answer

    def block(self, height: int) -> bytes:
        before, after = shapes.block_results(height, ["SPOT"])[1].split(b'"SPOT"')
        stages = [(b"%d" % (height - age)).join(pieces) for age, pieces in self._stages.items()
                  if height - age > EMPTY_BLOCKS]
        return b"".join([before, *[part for stage in stages for part in (b",", stage)][1:], after])

    def _time_of(self, height: int) -> float:
        return self._epoch + float(BLOCK_SECONDS * (height - EMPTY_BLOCKS))

    def _bid(self, number: int, placed: Any, our_price: str, rng: random.Random) -> None:
        providers = [_address("rival", each) for each in rng.sample(range(70), BIDS)]
        if number % 10 == 0:
            providers[0] = US
        for provider in providers:
            price = our_price if provider == US else f"{rng.uniform(1, 900):.6f}"
            self._mock.bid(placed, price, provider, "h200" if placed.models == ["*"] else None)

    def _choose(self, number: int, placed: Any) -> None:
        if number >= ORDERS * 0.8:
            self._mock.close(placed)
        else:
            self._mock.lease(placed, list(placed.bids)[0 if number == 0 else 1])

    def _play(self, age: int, move: Callable[[int, Any], object]) -> None:
        for number, placed in enumerate(self.orders):
            move(number, placed)
        self._stages[age] = self._commit()

    def _commit(self) -> list[bytes]:
        """The block's transactions, cut at each dseq."""
        body = self._mock.answer("GET", f"/block_results?height={self._mock.commit()}")[1]
        transactions: str = shapes.compact(json.loads(body)["result"]["txs_results"])
        return transactions[1:-1].encode().split(b"%d" % PLAYED)

    def _catch_up_on_leases(self) -> None:
        ours, first, self._won.height = self.orders[0], self._won.height + 1, self.height
        for height in range(first, self._won.height + 1):
            for dseq, until in ((height - CHOICE_AGE, 0), (height - END_AGE, height)):
                if dseq > EMPTY_BLOCKS:
                    self._won.old_lease(ours.wanted, self._our_price, dseq + CHOICE_AGE, until,
                                        owner=ours.owner, dseq=dseq)

    def _query(self, method: str, target: str) -> tuple[str, tuple[int, bytes]]:
        path, _, data = target.partition("&data=0x")
        if "/Lease" in path:
            self._catch_up_on_leases()
            return "lease", self._won.answer(method, target)
        if "market" not in path:
            return "provider", self._mock.answer(method, target)
        # The dseq follows two tags with their lengths, the owner, and its own tag.
        start = 2 * (4 + 44 + 1)
        dseq = bytes.fromhex(data[start:start + 8])
        played = f"{path}&data=0x{data[:start]}{_varint(PLAYED).hex()}{data[start + 8:]}"
        if played not in self._answers:
            response = json.loads(self._mock.answer(method, played)[1])["result"]["response"]
            kind = "order" if "Order" in path else "bid"
            self._answers[played] = kind, base64.b64decode(response["value"])
        kind, value = self._answers[played]
        return kind, shapes.query_result(self.height, value.replace(_varint(PLAYED), dseq))
