"""Reports over a million decisions while the daemon bids, and then a kill under full load."""

import argparse
import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import timed_orders
from clients import rate_of, start_wrk
from daemon_bench import Site, serving
from support.daemon import BINARY
from support.journal import count, journal_of, rows

REQUESTS = timed_orders.as_requests(timed_orders.bids() + timed_orders.mixed())


def fill(site: Site, orders: int) -> None:
    deadline = time.monotonic() + 900
    while count(journal_of(site.daemon)) < orders and time.monotonic() < deadline:
        rate_of(start_wrk(site.daemon.port, REQUESTS, site.daemon.folder, 1))


def run_report(site: Site, command: str) -> tuple[dict[str, Any], int]:
    """Its answer and its peak memory, with a client bidding all the while."""
    load = start_wrk(site.daemon.port, REQUESTS, site.daemon.folder, 900, 1, niceness=19)
    began = time.monotonic()
    peak_kib = 0
    try:
        with subprocess.Popen([BINARY, command, journal_of(site.daemon), "--json"], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            # What wait4 reports would include this process, from before the exec.
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak_kib = max([peak_kib, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
                time.sleep(0.01)
            output, progress = process.communicate()
    finally:
        load.send_signal(signal.SIGINT)
    took, answer = time.monotonic() - began, json.loads(output)
    print(f"{command}: {answer['orders']} orders in {took:.1f} s and {peak_kib / 1024:.0f} MiB, "
          f"with {progress.count('%')} lines of progress, beside {rate_of(load):.0f} bids a second")
    return answer, peak_kib


def seconds_lost_to_a_kill(site: Site) -> float:
    load = start_wrk(site.daemon.port, REQUESTS, site.daemon.folder, 4)
    time.sleep(3)
    killed = time.time()
    site.daemon.kill()
    load.communicate()
    path = journal_of(site.daemon)
    if rows(path, "PRAGMA quick_check") != [("ok",)]:
        raise RuntimeError("the journal is corrupt")
    (last_us,), = rows(path, "SELECT time_us FROM orders ORDER BY seq DESC LIMIT 1")
    print(f"The journal takes {path.stat().st_size / count(path):.0f} bytes an order.")
    return killed - float(last_us) / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", type=int, nargs="?", default=1_000_000)
    orders = parser.parse_args().orders
    results: list[tuple[str, float, float]] = []
    with serving(50, 1) as site:
        fill(site, orders // 10)
        small = {command: run_report(site, command)[1] for command in ("demand", "replay")}
        fill(site, orders)
        for command in small:
            answer, peak = run_report(site, command)
            results.append((f"{command}'s memory, against a tenth of the orders",
                            peak / small[command], 1.5))
        differences = answer["recorded"]["differences"]["total"]
        results.append(("decisions that replay differently", differences, 0))
        lost, = re.findall(r"\nbidgate_journal_lost_orders_total (\S+)",
                           site.daemon.get("/metrics").text)
        results.append(("orders not recorded", float(lost), 0))
        results.append(("seconds lost to kill -9", seconds_lost_to_a_kill(site), 1))
    for name, value, most in results:
        print(f"{name:<50}{value:>8.2f}  at most {most}: {'met' if value <= most else 'MISSED'}")
    return 0 if all(value <= most for _, value, most in results) else 1


if __name__ == "__main__":
    sys.exit(main())
