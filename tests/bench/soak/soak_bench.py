"""Churn, bids and relists with the journal on: memory must stay flat, and the inventory right."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.churn import Churn
from support.daemon import Daemon
from support.fresh_count import count_in, fresh_count, memory_mb
from support.mock_api_server import MockApiServer
from support.waiting import wait_until

ROUNDS = 24
STEPS_PER_SECOND = 20
WARM_UP_STEPS = 11_000  # Enough to fill the list of recent decisions.
MOST_GROWTH = 1.05


def seconds(text: str) -> float:
    units = {"s": 1, "m": 60, "h": 3600}
    return float(text[:-1]) * units[text[-1]] if text[-1:] in units else float(text)


def check_inventory(api: MockApiServer, daemon: Daemon) -> None:
    expected = fresh_count(api)
    wait_until(lambda: count_in(daemon.json("/v1/inventory")) == expected,
               "the inventory to equal a fresh count")


def soak(api: MockApiServer, churn: Churn, daemon: Daemon, duration: float) -> list[float]:
    """Returns the resident memory in each round."""
    for _ in range(WARM_UP_STEPS):
        churn.step(daemon)
    began, resident = time.monotonic(), []
    for number in range(1, ROUNDS + 1):
        # The churn goes on through the relist, and the check comes before the next could mend it.
        if number % 2:
            api.force_relist()
        else:
            api.end_watches()
        while time.monotonic() < began + duration * number / ROUNDS:
            churn.step(daemon)
            time.sleep(1 / STEPS_PER_SECOND)
        check_inventory(api, daemon)
        resident.append(memory_mb(daemon.process.pid, "VmRSS"))
        print(f"{time.monotonic() - began:5.0f} s: {resident[-1]:5.1f} MB, {api.version:,} events, "
              f"{churn.bids:,} bids, {churn.declines:,} declines, "
              f"{api.finished_lists['pods']} lists, inventory equals a fresh count")
    journal = daemon.health()["journal"]
    if journal["status"] != "ok":
        sys.exit(f"the journal is not well: {journal['message']}")
    return resident


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench soak", description=__doc__)
    parser.add_argument("duration", type=seconds, nargs="?", default="1m", help="90s, 10m or 1h")
    duration = parser.parse_args().duration
    with tempfile.TemporaryDirectory() as name, MockApiServer(Path(name)) as api:
        churn = Churn(api, nodes=500, pods=15_000)
        daemon = Daemon(name, {
            "cluster": {"kubeconfig": str(api.kubeconfig(Path(name, "kubeconfig")))},
            "journal": {"path": "journal.db"}, "holds": {"ttl": "10s"},
            "reserve": {"per_idle_gpu": {"cpu": 8, "memory": "32Gi", "adaptive": True}}})
        try:
            resident = soak(api, churn, daemon.start(), duration)
        finally:
            daemon.stop()
    quarter = ROUNDS // 4
    second, last = resident[quarter:2 * quarter], resident[-quarter:]
    growth = statistics.median(last) / statistics.median(second)
    met = growth <= MOST_GROWTH and churn.stale == 0
    print(f"memory, last quarter against second: {growth:.3f} (target: at most {MOST_GROWTH}), "
          f"inventory_stale: {churn.stale} (target: 0) {'ok' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
