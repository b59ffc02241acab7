"""The reports that are timed. Each raises unless its answer covers all that it should."""

import urllib.parse
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from past import DAYS, Past


class Asked(NamedTuple):
    name: str
    # The daemon gives a slow answer again, so each turn words its question differently.
    ask: Callable[[int], object]


def _require(condition: object, what: str) -> None:
    if not condition:
        raise RuntimeError(f"the answer lacks {what}")


def _since(turn: int) -> str:
    return f"since={(DAYS + 29) * 86_400 + turn}s"


class Reports:
    NAMES = ("inventory", "capacity", "leases", "all_leases", "drain", "unstrand", "earnings",
             "earnings_csv", "observe", "decision_counts", "decision_search", "demand", "missed",
             "market")

    def __init__(self, daemon: Any, past: Past, orders: int) -> None:
        self._daemon, self._past, self._orders = daemon, past, orders

    def named(self, names: Iterable[str]) -> list[Asked]:
        return [Asked(name, getattr(self, name)) for name in names]

    def inventory(self, _: int) -> None:
        _require(len(self._json("/v1/inventory")["nodes"]) == len(self._past.nodes), "nodes")

    def capacity(self, _: int) -> None:
        _require(self._json("/v1/capacity")["gpus"], "GPUs")

    def leases(self, _: int) -> None:
        totals = self._json("/v1/leases")["totals"]
        _require(totals["leases"] == len(self._past.tenancies), "leases")
        _require(totals["stranding"] > 0, "leases that strand GPUs")

    def all_leases(self, _: int) -> None:
        listed = sum(len(page["leases"]) for page in self._pages("/v1/leases?limit=1000"))
        _require(listed == len(self._past.tenancies), "leases")

    def drain(self, turn: int) -> None:
        with_gpus = [node for node in self._past.nodes
                     if "nvidia.com/gpu" in node["status"]["allocatable"]]
        name = with_gpus[turn % len(with_gpus)]["metadata"]["name"]
        leases = self._json(f"/v1/leases?drain={name}")["leases"]
        _require(leases and all("fits_elsewhere" in lease for lease in leases), "verdicts")

    def unstrand(self, _: int) -> None:
        _require(self._json("/v1/unstrand")["steps"], "steps")

    def earnings(self, turn: int) -> None:
        total = self._json(f"/v1/earnings?limit={20 + turn % 100}")["total"]
        _require(total["leases"] > len(self._past.tenancies), "the leases that have ended")
        _require(float(total["usd_from_chain"]) > 0, "the chain's figures")

    def earnings_csv(self, turn: int) -> None:
        path, after, lines = f"/v1/earnings?format=csv&limit={20 + turn % 100}", "", 0
        while True:
            answer = self._get(path + after)
            lines += answer.text.count("\n")
            if "X-Next-After" not in answer.headers:
                break
            after = "&after=" + answer.headers["X-Next-After"]
        _require(lines > len({each.owner for each in self._past.tenancies}), "owners")

    def observe(self, turn: int) -> None:
        observed = self._json(f"/v1/observe?{_since(turn)}")
        _require(observed["orders"] >= self._orders, "orders")
        _require(observed["flagged"]["won"] > 0, "won orders that enforcing would have declined")

    def decision_counts(self, turn: int) -> None:
        counts = self._json(f"/v1/decisions?{_since(turn)}")["counts"]
        _require(counts["orders"] >= self._orders, "orders")

    def decision_search(self, turn: int) -> None:
        owner = self._past.tenancies[turn].owner
        _require(self._json(f"/v1/decisions?q={owner[:20]}")["decisions"], "an owner's orders")

    def demand(self, turn: int) -> None:
        demand = self._json(f"/v1/demand?{_since(turn)}")
        _require(demand["orders"] >= self._orders, "orders")
        _require(demand["missed"]["network_orders"] > self._orders, "the network's orders")

    def missed(self, _: int) -> None:
        lines = sum(len(page["lines"]) for page in self._pages("/v1/missed?"))
        _require(lines > (self._orders - len(self._past.tenancies)) / 5, "missed orders")

    def market(self, turn: int) -> None:
        _require(self._json(f"/v1/market?{_since(turn)}")["markets"], "markets")

    def _get(self, path: str) -> Any:
        answer = self._daemon.get(path)
        if answer.status != 200:
            raise RuntimeError(f"{path} gave HTTP {answer.status}: {answer.text[:200]}")
        return answer

    def _json(self, path: str) -> Any:
        return self._get(path).json()

    def _pages(self, path: str) -> Iterator[Any]:
        page = self._json(path)
        yield page
        while page.get("next"):
            page = self._json(f"{path}&page={urllib.parse.quote(page['next'])}")
            yield page
