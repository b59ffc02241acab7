"""Following a chain of 100 orders a block with 30 bids each: live, and through a backlog."""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

import timed_orders
from busy_chain import BID_AGE, CHOICE_AGE, EMPTY_BLOCKS, ORDERS, BusyChain
from clients import p99_during
from daemon_bench import BYSTANDER_NICENESS, Report
from support.authority import Authority
from support.builders import node, order
from support.chain_codec import Codec
from support.chain_server import ChainServer
from support.daemon import Daemon
from support.following import JOURNAL, truth_of, wait_for_tip
from support.fresh_count import memory_mb
from support.mock_chain import BLOCK_SECONDS, US
from support.waiting import wait_until

MOST_MB = 150


class Follower:
    """A daemon that has read the chain up to `backlog` blocks ago."""

    def __init__(self, stack: contextlib.ExitStack, backlog: int, niceness: int) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        authority = Authority(folder)
        self.daemon = Daemon(folder, JOURNAL, [node(f"n{n}", 128, pods=2000) for n in range(50)],
                             env={"SSL_CERT_FILE": str(authority.certificate)})
        stack.callback(self.daemon.stop)
        price = self.daemon.start().bid(order(cpu=0.5), owner=None)["price"]
        self.backlog = backlog
        self.chain = BusyChain(stack.enter_context(contextlib.closing(Codec())), price,
                               backlog * BLOCK_SECONDS)
        # Threads inherit the niceness of the one that starts them.
        with ThreadPoolExecutor(1, initializer=os.nice, initargs=(niceness,)) as nice:
            self.plain, self.tls = (nice.submit(ChainServer, self.chain.answer, each).result()
                                    for each in (None, authority.issue("rpc")))
        self.move_to(self.plain)
        wait_for_tip(self.daemon, self.chain)

    def move_to(self, server: Any) -> None:
        self.daemon.write_config(JOURNAL | {"chain": {"rpc_url": server.url, "provider": US}})
        wait_until(lambda: server.connections, "the reload")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.daemon.process.pid}/stat").read_text().rpartition(")")[2]
        return sum(map(int, fields.split()[11:13])) / os.sysconf("SC_CLK_TCK")

    def queries(self) -> int:
        return self.chain.requests["order"] + self.chain.requests["bid"]

    def restart_behind(self) -> None:
        self.daemon.stop()
        self.chain.height += self.backlog
        self.daemon.start()

    def wait_until_read(self) -> None:
        """Until every block is read, and every order and card is asked for."""
        blocks, counts = self.chain.height - EMPTY_BLOCKS, self.chain.requests
        cards = sum(bool(placed.winner) and (len(placed.models) > 1 or placed.models == ["*"])
                    for placed in self.chain.orders)
        wait_until(lambda: counts["order"] >= ORDERS * blocks
                   and counts["bid"] >= cards * (blocks - CHOICE_AGE),
                   lambda: f"the queries, after {counts}", timeout=30 + self.backlog / 4)
        wait_for_tip(self.daemon, self.chain)
        wait_until(lambda: not self.wrong_stories(self.chain.height), "the last stories")

    def wrong_stories(self, dseq: int) -> int:
        stories = {each["owner"]: each
                   for each in self.daemon.json(f"/v1/orders?dseq={dseq}")["orders"]}
        age, wrong = self.chain.height - dseq, 0
        for placed in self.chain.orders:
            truth = truth_of(placed)
            if age < CHOICE_AGE:
                truth = {"rival_bids": truth["rival_bids"] if age >= BID_AGE else 0}
            story = stories.get(placed.owner, {})
            whole = story.get("request") and (story["reasons"] or story.get("our_price"))
            wrong += not whole or any(story.get(key) != truth[key] for key in truth)
        return wrong

    def follow_live(self, blocks: int) -> float:
        """The daemon's CPU seconds for each block, with the hook's calls and the polls between."""
        before, began = self.cpu_seconds(), time.monotonic()
        for block in range(1, blocks + 1):
            self.chain.height += 1
            for placed in self.chain.orders:
                if US in placed.bids and not self.daemon.bid(placed.wanted, placed.owner)["bid"]:
                    raise RuntimeError("an order got no bid")
            time.sleep(max(0, began + block * BLOCK_SECONDS - time.monotonic()))
        return (self.cpu_seconds() - before) / blocks


@contextlib.contextmanager
def following(backlog: int, niceness: int = 0) -> Iterator[Follower]:
    with contextlib.ExitStack() as stack:
        follower = Follower(stack, backlog, niceness)
        yield follower
        if follower.chain.forbidden:
            raise RuntimeError(f"the daemon sent {follower.chain.forbidden[0]}")


def time_backlog(follower: Follower, report: Report) -> float:
    """Returns the queries for each order."""
    began, mock_before = time.monotonic(), time.process_time()
    follower.restart_behind()
    follower.wait_until_read()
    took, mock_cpu = time.monotonic() - began, time.process_time() - mock_before
    block_mb = len(follower.chain.block(follower.chain.height)) / 1e6
    print(f"{follower.backlog} blocks of {block_mb:.1f} MB took {follower.cpu_seconds():.1f} s "
          f"of the daemon's CPU, and {mock_cpu:.1f} s of the mock's.")
    report.row("the backlog's real time / the time to read it",
               follower.backlog * BLOCK_SECONDS, took, "s", least=100)
    return follower.queries() / (follower.backlog * ORDERS)


def time_following(backlog: int, live: int, report: Report) -> None:
    with following(backlog) as follower:
        report.row(f"blocks read at a first start / 100, at {EMPTY_BLOCKS:,}",
                   follower.chain.requests["block_results"], 100, "", most=1)
        queries_at_first = time_backlog(follower, report)
        before = follower.queries()
        for name, server in (("HTTP", follower.plain), ("TLS", follower.tls)):
            follower.move_to(server)
            report.row(f"CPU for a block / a twentieth of its time, {name}",
                       follower.follow_live(live) * 1000, BLOCK_SECONDS * 1000 / 20, "ms", most=1)
        follower.wait_until_read()
        report.row("queries for 100 orders, after the backlog / in it",
                   (follower.queries() - before) / (2 * live), queries_at_first * ORDERS, "",
                   most=1.01)
        print(f"The provider's own records took {follower.chain.requests['provider']} in all.")
        report.row("peak memory / its budget", memory_mb(follower.daemon.process.pid, "VmHWM"),
                   MOST_MB, "MB", most=1)
        heights = range(EMPTY_BLOCKS + 1, follower.chain.height + 1)
        if wrong := sum(map(follower.wrong_stories, heights)):
            raise RuntimeError(f"{wrong} stories are not what happened")
        print(f"All {len(heights) * ORDERS} stories are what happened.")


def time_bids(backlog: int, report: Report) -> None:
    bids = timed_orders.as_requests([(owner, body) for owner, body in timed_orders.bids()
                                     if b"vendor" not in body])
    with following(backlog, BYSTANDER_NICENESS) as follower:
        port = follower.daemon.port
        idle = p99_during(port, bids, lambda: time.sleep(3))
        follower.restart_behind()
        busy = p99_during(port, bids, follower.wait_until_read)
    report.row("p99 of bids while catching up / idle", busy * 1e6, idle * 1e6, "us", most=10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=600, help="blocks, after a restart")
    parser.add_argument("--live", type=int, default=5, help="blocks at their real pace")
    arguments, report = parser.parse_args(), Report()
    time_following(arguments.backlog, arguments.live, report)
    time_bids(arguments.backlog, report)
    return int(report.missed)


if __name__ == "__main__":
    sys.exit(main())
