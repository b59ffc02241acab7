"""Each report's time, memory and cost to bids, at 5,000 nodes and a million orders."""

import argparse
import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterator

import timed_orders
from asked import Asked, Reports
from clients import p99_during, seconds_of
from daemon_bench import BYSTANDER_NICENESS, MOST_MB, Report
from past import CONFIG, HEIGHT, NETWORK, Past
from support.builders import order
from support.chain_codec import Codec
from support.daemon import Daemon
from support.following import metric
from support.fresh_count import memory_mb
from support.mock_api_server import KINDS, MockApiServer
from support.mock_chain import BLOCK_SECONDS, MockChain
from support.raw_http import post_many
from support.waiting import wait_until

TARGET_MB = 100
DECISIONS_KEPT = 10_000
# Long enough for the timed bids to take all the holds that the daemon keeps.
WARM_UP_SECONDS = 15
QUIET_SECONDS = 2


def as_bystander(work: Callable[[], Any]) -> Any:
    """It stands for another machine. Threads inherit the niceness of the one that starts them."""
    with ThreadPoolExecutor(1, initializer=os.nice, initargs=(BYSTANDER_NICENESS,)) as nice:
        return nice.submit(work).result()


@contextlib.contextmanager
def running_chain(past: Past) -> Iterator[Any]:
    def make_blocks() -> None:
        while not stop.wait(BLOCK_SECONDS):
            chain.commit()

    with contextlib.closing(Codec()) as codec:
        chain, stop = MockChain(codec, NETWORK, HEIGHT, time.time() - past.end), threading.Event()
        past.put_on(chain)
        chain.commit()
        threading.Thread(target=make_blocks, daemon=True).start()
        try:
            yield chain
        finally:
            stop.set()
            chain.server.stop()


@contextlib.contextmanager
def serving(past: Past) -> Iterator[Any]:
    """A daemon that has read the cluster, the journal's leases and those on the chain."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        past.copy_to(folder)
        api = as_bystander(lambda: stack.enter_context(MockApiServer(folder)))
        api.put(*past.objects)
        chain = as_bystander(lambda: stack.enter_context(running_chain(past)))
        daemon = Daemon(folder, CONFIG | {
            "cluster": {"kubeconfig": str(api.kubeconfig(folder / "kubeconfig"))},
            "chain": chain.config})
        stack.callback(daemon.stop)
        began = time.monotonic()
        daemon.start(wait="/livez")
        wait_until(lambda: daemon.log().count("listed the cluster's") >= len(KINDS), daemon.log,
                   timeout=600)
        synced = time.monotonic() - began
        wait_until(lambda: metric(daemon, "bidgate_chain_leases") == len(past.tenancies),
                   lambda: f"the chain's leases, with {daemon.health()}", timeout=900)
        print(f"{len(past.nodes):,} nodes and {len(past.tenancies):,} leases, with "
              f"{daemon.json('/v1/inventory')['totals']['stranded_gpus']} GPUs stranded. The "
              f"cluster was read after {synced:.0f} s, and the chain's leases after "
              f"{time.monotonic() - began:.0f} s.")
        yield daemon


def take_peak_mb(daemon: Any) -> float:
    """Since the last call."""
    peak: float = memory_mb(daemon.process.pid, "VmHWM")
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")
    return peak


def weigh(daemon: Any, reports: list[Asked], report: Report) -> None:
    """Twice round, so that each comes on top of whatever all the others have left."""
    post_many(daemon.port, "/v1/bid", order(), DECISIONS_KEPT)
    report.row("peak memory, the start / target", take_peak_mb(daemon), TARGET_MB, "MB", most=1)
    first = {name: (seconds_of(lambda: ask(0)), take_peak_mb(daemon)) for name, ask in reports}
    for name, ask in reports:
        ask(1)
        took, peak = first[name]
        report.row(f"peak memory, {name} in {took:.2f} s / target",
                   max(peak, take_peak_mb(daemon)), TARGET_MB, "MB", most=1)


def time_bids(daemon: Any, reports: list[Asked], seconds: int, report: Report) -> None:
    def keep_asking(ask: Callable[[int], object]) -> None:
        until = time.monotonic() + seconds
        for turn in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count(2)):
            ask(turn)

    port, bids = daemon.port, timed_orders.as_requests(timed_orders.bids())
    p99_during(port, bids, lambda: time.sleep(WARM_UP_SECONDS))
    quiet, busy = [], {}
    for name, ask in reports:
        quiet.append(p99_during(port, bids, lambda: time.sleep(QUIET_SECONDS)))
        busy[name] = p99_during(port, bids, lambda: as_bystander(lambda: keep_asking(ask)))
    # The median, since one noisy quiet spell would flatter every ratio.
    for name, p99 in busy.items():
        report.row(f"p99 of bids, during {name} / quiet", p99 * 1e6,
                   statistics.median(quiet) * 1e6, "us", most=10)
    report.row("peak memory, with all the holds taken too / allowed", take_peak_mb(daemon),
               MOST_MB, "MB", most=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=Reports.NAMES, default=Reports.NAMES,
                        help="only these")
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--orders", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=3, help="for which each report is asked")
    parser.add_argument("--history", type=Path, help="a folder that keeps it for later runs")
    options, report = parser.parse_args(), Report()
    with tempfile.TemporaryDirectory() as scratch:
        past = Past(options.history or Path(scratch), options.nodes, options.orders)
        with serving(past) as daemon:
            reports = Reports(daemon, past, options.orders).named(options.rows)
            weigh(daemon, reports, report)
            time_bids(daemon, reports, options.seconds, report)
    return int(report.missed)


if __name__ == "__main__":
    sys.exit(main())
