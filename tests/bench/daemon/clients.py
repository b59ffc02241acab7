"""Clients of the daemon: the hook, one at full rate, one bid at a time, and a slow reader."""

import http.client
import itertools
import json
import multiprocessing
import os
import re
import socket
import statistics
import subprocess
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Callable

from support.daemon import HOOK
from support.raw_http import connect
from timed_orders import Orders

BARE_BASH = "#!/bin/bash\nread -r order\necho 5.745402\n"
WRK_SCRIPT = Path(__file__).with_name("requests.lua")


def seconds_of(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def read_slowly(port: int, request: bytes, seconds: float = 6) -> None:
    """Takes that long over the answer, and raises unless all of it comes."""
    steps = 60
    with connect(port, request) as client:
        answer = http.client.HTTPResponse(client)
        answer.begin()
        step_bytes, body = int(answer.headers["Content-Length"]) // steps + 1, b""
        for _ in range(steps):
            time.sleep(seconds / steps)
            body += answer.read(step_bytes)
    if answer.status != 200 or not json.loads(body):
        raise RuntimeError(f"the slow reader got HTTP {answer.status}")


def _seconds_to_run(script: Path, stdin: bytes, env: dict[str, str]) -> float:
    """Without subprocess, whose own cost would be on both sides and flatter the ratio."""
    order_out, order_in = os.pipe()
    price_out, price_in = os.pipe()
    os.write(order_in, stdin + b"\n")
    os.close(order_in)
    pipes = [(os.POSIX_SPAWN_DUP2, order_out, 0), (os.POSIX_SPAWN_DUP2, price_in, 1)]
    began = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(script, (script,), env, file_actions=pipes), 0)
    took = time.perf_counter() - began
    for descriptor in (order_out, price_out, price_in):
        os.close(descriptor)
    if status != 0:
        raise RuntimeError(f"{script.name} did not bid")
    return took


def hook_and_bare_bash(url: str, orders: Orders, folder: Path) -> tuple[float, float]:
    """Median seconds. They take turns, so that both meet the same noise."""
    bare = folder / "bare.sh"
    bare.write_text(BARE_BASH)
    bare.chmod(0o755)
    times: dict[Path, list[float]] = {HOOK: [], bare: []}
    for owner, body in orders:
        for script, taken in times.items():
            taken.append(_seconds_to_run(script, body, {"BIDGATE_URL": url, "AKASH_OWNER": owner}))
    return statistics.median(times[HOOK]), statistics.median(times[bare])


def start_wrk(port: int, requests: list[bytes], folder: Path, seconds: int, connections: int = 32,
              niceness: int = 0) -> "subprocess.Popen[str]":
    path = folder / "requests"
    path.write_bytes(b"\0".join(requests))
    return subprocess.Popen(
        ["nice", f"-n{niceness}", "wrk", "-t1", f"-c{connections}", f"-d{seconds}s",
         "--timeout=30s", "-s", WRK_SCRIPT, f"http://127.0.0.1:{port}", "--", path],
        stdout=subprocess.PIPE, text=True)


def rate_of(wrk: "subprocess.Popen[str]", refusals_count: bool = False) -> float:
    """Waits for it, and returns its requests a second."""
    report = wrk.communicate()[0]
    rate = re.search(r"Requests/sec: +([\d.]+)", report)
    if not rate or float(rate[1]) == 0 or ("Non-2xx" in report and not refusals_count):
        raise RuntimeError(f"wrk was not answered:\n{report}")
    return float(rate[1])


def _bid_until_told(port: int, requests: list[bytes], parent: Connection) -> None:
    times = []
    with socket.create_connection(("127.0.0.1", port), 30) as client:
        parent.send("ready")
        for request in itertools.cycle(requests):
            began = time.perf_counter()
            client.sendall(request)
            answer = client.recv(65536)
            times.append(time.perf_counter() - began)
            if b"\r\n\r\nbid " not in answer:
                raise RuntimeError(f"no bid: {answer!r}")
            if parent.poll(0.001):
                break
    parent.send(statistics.quantiles(times, n=100)[98])


def p99_during(port: int, requests: list[bytes], disturbance: Callable[[], object]) -> float:
    """Seconds. The client is a process of its own, clear of this one's interpreter lock."""
    ours, theirs = multiprocessing.Pipe()
    client = multiprocessing.get_context("spawn").Process(
        target=_bid_until_told, args=(port, requests, theirs), daemon=True)
    client.start()
    theirs.close()
    ours.recv()
    disturbance()
    ours.send("stop")
    return float(ours.recv())
