"""The hook's time, the rate of bids, and what other clients cost them and the daemon."""

import argparse
import contextlib
import json
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator

import timed_orders
import yaml
from clients import hook_and_bare_bash, p99_during, rate_of, read_slowly, seconds_of, start_wrk
from support.builders import order
from support.daemon import ROOT, Daemon, run_bidgate
from support.fresh_count import memory_mb
from support.large_cluster import large_cluster
from support.mock_api_server import KINDS, MockApiServer
from support.raw_http import connect, head, post_many
from support.waiting import free_port, wait_until
from timed_orders import as_requests

PODS_PER_NODE = 30
PAIRS = 5
SMALL = 50
DEAF_CLIENTS = 220
MOST_MB = 150
# Whoever disturbs the daemon would be on another machine, so here it gives way to the client.
BYSTANDER_NICENESS = 19
DASHBOARD = ["/health", "/v1/inventory", "/v1/capacity", "/v1/decisions?limit=50"]


class Site:
    """A daemon on a mock API server, and the measures taken of it."""

    def __init__(self, api: MockApiServer, daemon: Daemon, public_port: int, nodes: int,
                 seconds: int) -> None:
        self.nodes = nodes
        self.api, self.daemon, self.public_port, self.seconds = api, daemon, public_port, seconds
        # Asked before anything is held, so that they stay declines whichever holds come and go.
        self.declines = [(owner, body) for owner, body in timed_orders.too_large()
                         if not daemon.bid(body, owner="")["bid"]]

    def counters(self) -> dict[str, float]:
        pattern = r'^bidgate_(?:decisions|decline_reasons)_total\{\w+="(\w+)"\} (\S+)$'
        time.sleep(1.1)  # /metrics may be a second old.
        found = re.findall(pattern, self.daemon.get("/metrics").text, re.MULTILINE)
        return {name: float(count) for name, count in found}

    def rate(self, requests: list[bytes], never: tuple[str, ...] = ()) -> float:
        before = self.counters()
        rate = rate_of(start_wrk(self.daemon.port, requests, self.daemon.folder, self.seconds))
        after = self.counters()
        for name in ("inventory_stale", *never):
            if after[name] > before[name]:
                raise RuntimeError(f"{after[name] - before[name]:.0f} answers were {name}")
        return rate

    def relist(self) -> None:
        lists = dict(self.api.finished_lists)
        self.api.force_relist()
        wait_until(lambda: all(self.api.finished_lists[kind] > lists[kind] for kind in KINDS),
                   "the relist", timeout=600)
        time.sleep(1)  # The new tables have yet to be applied, and the old ones freed.

    def refresh_dashboard(self) -> None:
        requests = [head("GET", path) for path in DASHBOARD]
        rate_of(start_wrk(self.daemon.port, requests, self.daemon.folder, self.seconds,
                          len(DASHBOARD), BYSTANDER_NICENESS))

    def flood_checks(self) -> None:
        requests = as_requests(timed_orders.mixed() + self.declines, "/v1/check")
        rate_of(start_wrk(self.public_port, requests, self.daemon.folder, self.seconds, 64,
                          BYSTANDER_NICENESS), refusals_count=True)


@contextlib.contextmanager
def serving(nodes: int, seconds: int) -> Iterator[Site]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        api = MockApiServer(folder)
        # Threads inherit the niceness of the one that starts them.
        with ThreadPoolExecutor(1, initializer=os.nice, initargs=(BYSTANDER_NICENESS,)) as nice:
            nice.submit(stack.enter_context, api).result()
        for item in large_cluster(nodes, nodes * PODS_PER_NODE):
            if isinstance(item, dict) and item["kind"] == "Node":
                item["status"]["allocatable"]["pods"] = "2000"  # Slots for all the holds.
            api.put(item)

        public_port = free_port()
        daemon = Daemon(folder, {
            "cluster": {"kubeconfig": str(api.kubeconfig(folder / "kubeconfig"))},
            "reserve": yaml.safe_load((ROOT / "config/bidgate.yaml").read_text())["reserve"],
            "journal": {"path": "journal.db"},
            "public": {"listen": f"127.0.0.1:{public_port}"}})
        stack.callback(daemon.stop)
        daemon.start(wait="/livez")
        wait_until(lambda: daemon.get("/health").status == 200, "the first sync", timeout=600)
        yield Site(api, daemon, public_port, nodes, seconds)


class Report:
    def __init__(self) -> None:
        self.missed = False

    def row(self, measure: str, ours: float, base: float, unit: str, least: float = 0,
            most: float = float("inf")) -> None:
        ratio = ours / base
        met = least <= ratio <= most
        self.missed |= not met
        target = f"at least {least}" if least else f"at most {most}"
        print(f"{measure:52}{ours:9.0f} /{base:7.0f} {unit:3} ={ratio:6.2f}   {target:14}"
              f"{'ok' if met else 'MISSED'}")


def time_hook(site: Site, report: Report) -> None:
    hook, bare = hook_and_bare_bash(site.daemon.url, timed_orders.bids(), site.daemon.folder)
    report.row(f"hook / bare bash, {site.nodes} nodes", hook * 1e6, bare * 1e6, "us", most=2)


def time_bids_against_livez(site: Site, report: Report) -> None:
    """The median of pairs in turns, since a shared machine's speed drifts."""
    bids, livez = as_requests(timed_orders.bids()), [head("GET", "/livez")]
    pairs = [(site.rate(bids, never=("decline",)), site.rate(livez)) for _ in range(PAIRS)]
    ours, base = sorted(pairs, key=lambda pair: pair[0] / pair[1])[PAIRS // 2]
    report.row(f"bids / livez, {site.nodes} nodes", ours, base, "/s", least=0.33)


def rates(site: Site) -> dict[str, float]:
    """The mixed orders come last, since their holds would keep the others out."""
    return {"bids": site.rate(as_requests(timed_orders.bids()), never=("decline",)),
            "declines": site.rate(as_requests(site.declines), never=("bid",)),
            "mixed orders": site.rate(as_requests(timed_orders.mixed()))}


def time_disturbances(site: Site, report: Report) -> None:
    port, bids = site.daemon.port, as_requests(timed_orders.bids())
    quiet = p99_during(port, bids, lambda: time.sleep(site.seconds))
    for name, disturbance in [("a relist", site.relist), ("the dashboard", site.refresh_dashboard),
                              ("public checks", site.flood_checks)]:
        busy = p99_during(port, bids, disturbance)
        report.row(f"p99 of bids, during {name} / quiet", busy * 1e6, quiet * 1e6, "us", most=10)


def time_status_during_checks(site: Site, report: Report) -> None:
    daemon, stop, sdl = site.daemon, threading.Event(), json.dumps(timed_orders.slow_sdl())

    def check_until_stopped() -> float:
        """Returns the quickest one's time."""
        times: list[float] = []
        while not times or not stop.is_set():
            times.append(seconds_of(lambda: daemon.post("/v1/check", sdl)))
        return min(times)

    def medians() -> dict[str, float]:
        asks: dict[str, Callable[[], object]] = {
            "status": lambda: run_bidgate("status", "--url", daemon.url, "--timeout", "60s")
            .check_returncode(),
            "/v1/inventory": lambda: daemon.get("/v1/inventory"),
            "/health": lambda: daemon.get("/health")}
        return {name: statistics.median(seconds_of(ask) for _ in range(PAIRS))
                for name, ask in asks.items()}

    quiet = medians()
    with ThreadPoolExecutor() as pool:
        checkers = [pool.submit(check_until_stopped) for _ in range(2)]
        try:
            time.sleep(0.5)
            busy = medians()
        finally:
            stop.set()
    if min(checker.result() for checker in checkers) < 3 * quiet["status"]:
        raise RuntimeError("the checks are too quick to be in the way")
    for name in quiet:
        report.row(f"{name}, during slow checks / quiet", busy[name] * 1e6, quiet[name] * 1e6,
                   "us", most=3)


def weigh_unread_answers(site: Site, report: Report) -> None:
    """A bid comes before each request, so that no two answers are equal."""
    daemon = site.daemon
    post_many(daemon.port, "/v1/bid", order(), 10_000)
    # The slow reader comes among the others where they ask alike, and first where they do not.
    for path, slow_reader_at in [("/v1/inventory", DEAF_CLIENTS // 2),
                                 ("/v1/decisions?limit={}", 0)]:
        with contextlib.ExitStack() as clients, ThreadPoolExecutor() as pool:
            for number in range(DEAF_CLIENTS):
                request = head("GET", path.format(10_000 - number))
                if number == slow_reader_at:
                    slow_reader = pool.submit(read_slowly, daemon.port, request)
                if not daemon.bid(order(cpu=0.01, memory_gi=0.125))["bid"]:
                    raise RuntimeError("no bid")
                clients.enter_context(connect(daemon.port, request))
                time.sleep(0.03)
            slow_reader.result()
        report.row(f"peak memory, {path.split('?')[0]} unread / allowed",
                   memory_mb(daemon.process.pid, "VmHWM"), MOST_MB, "MB", most=1)


Row = Callable[[Site, Report], None]
ON_SMALL: dict[str, Row] = {"hook": time_hook, "livez": time_bids_against_livez}
# The peak of memory is that of the daemon's whole life, so it comes first.
ON_LARGE: dict[str, Row] = {"unread": weigh_unread_answers, "hook": time_hook,
                            "status": time_status_during_checks, "p99": time_disturbances}
ROWS = [*(ON_SMALL | ON_LARGE), "rates"]


def measure(nodes: int, seconds: int, rows: dict[str, Row], wanted: set[str],
            report: Report) -> dict[str, float]:
    """Returns the rates, if they are wanted."""
    if wanted.isdisjoint([*rows, "rates"]):
        return {}
    with serving(nodes, seconds) as site:
        for name, row in rows.items():
            if name in wanted:
                row(site, report)
        return rates(site) if "rates" in wanted else {}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="only these")
    parser.add_argument("--nodes", type=int, default=5000, help="of the large cluster")
    parser.add_argument("--seconds", type=int, default=5, help="of each timed load")
    options = parser.parse_args()
    report = Report()

    small = measure(SMALL, options.seconds, ON_SMALL, set(options.rows), report)
    large = measure(options.nodes, options.seconds, ON_LARGE, set(options.rows), report)
    for name, rate in large.items():
        report.row(f"{name}, {options.nodes} nodes / {SMALL} nodes", rate, small[name], "/s",
                   least=0.1)
    return int(report.missed)


if __name__ == "__main__":
    sys.exit(main())
