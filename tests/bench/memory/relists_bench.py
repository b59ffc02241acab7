"""Peak memory at 5,000 nodes and 150,000 pods of 5 KB, through relists, with the journal on."""

import sys
import tempfile
import time
from pathlib import Path

from support.builders import order
from support.daemon import Daemon
from support.fresh_count import count_in, fresh_count, memory_mb
from support.large_cluster import large_cluster
from support.mock_api_server import KINDS, MockApiServer
from support.waiting import wait_until

TARGET_MB = 100
RELISTS = 3


def measure(api: MockApiServer, daemon: Daemon) -> float:
    """Returns the peak."""
    pid = daemon.process.pid
    for lists in range(1, RELISTS + 2):
        began = time.monotonic()
        if lists > 1:
            api.force_relist()
        wait_until(lambda: daemon.log().count("listed the cluster's") >= lists * len(KINDS),
                   daemon.log, timeout=600)
        took = time.monotonic() - began
        wait_until(lambda: daemon.bid(order())["bid"], "a bid")
        print(f"list {lists}: {took:5.1f} s, {memory_mb(pid, 'VmRSS'):5.1f} MB resident, "
              f"{memory_mb(pid, 'VmHWM'):5.1f} MB at the peak")
    if count_in(daemon.json("/v1/inventory")) != fresh_count(api):
        sys.exit("the inventory differs from a fresh count")
    return float(memory_mb(pid, "VmHWM"))


def main() -> int:
    with tempfile.TemporaryDirectory() as name, MockApiServer(Path(name)) as api:
        api.put(*large_cluster(nodes=5000, pods=150_000))
        print(", ".join(f"{len(api.objects[kind]):,} {kind}" for kind in KINDS))
        daemon = Daemon(name, {"cluster": {"kubeconfig": str(api.kubeconfig(Path(name, "kube")))},
                               "journal": {"path": "journal.db"}})
        try:
            peak = measure(api, daemon.start("/livez"))
        finally:
            daemon.stop()
    met = peak <= TARGET_MB
    print(f"peak memory: {peak:.0f} MB (target: at most {TARGET_MB}) {'ok' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
