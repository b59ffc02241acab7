"""Clients that misbehave. The hook must be answered through it all."""

import contextlib
import json
import os
import resource
import select
import signal
import socket
import struct
import threading

import pytest

from support.authority import Authority
from support.builders import OWNER, node, order, service
from support.raw_http import connect, head, read_answer
from support.waiting import free_port, wait_until

CLUSTER = [node("cpu-1", cpu=256, memory="1Ti", pods=250)]
TOKEN = "0123456789abcdef0123456789abcdef"
BODY = json.dumps(order()).encode()
BID_HEAD = head("POST", "/v1/bid", Content_Length=len(BODY), X_Akash_Owner=OWNER)


@pytest.fixture
def clients():
    """Closes the sockets that it is given."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with contextlib.ExitStack() as stack:
        yield stack


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))


def readable(client, seconds=0.0):
    poll = select.poll()
    poll.register(client, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def assert_serving(daemon):
    result = daemon.hook(order())
    assert (result.returncode, result.stdout) == (0, "5.745402\n"), result.stderr
    assert daemon.get("/health").status == 200


def test_a_slow_client_is_cut_off(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER)
    silent = clients.enter_context(connect(daemon.port))
    in_head = clients.enter_context(connect(daemon.port, b"GET /livez HTTP/1.1\r\nPadding: "))
    in_body = clients.enter_context(connect(daemon.port, BID_HEAD))
    assert_serving(daemon)
    # Each byte arrives in good time. It is the whole request that is late.
    for _ in range(len(BODY) - 1):
        if readable(in_body, 0.5):
            break
        for client in (in_head, in_body):
            with contextlib.suppress(ConnectionError):
                client.sendall(b" ")
    for client in (silent, in_head, in_body):
        assert client.recv(12) == b"HTTP/1.1 408"
    assert_serving(daemon)


def test_idle_clients_give_way(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER, prefix=["prlimit", "--nofile=256"])
    idle = []
    for _ in range(100):
        idle.append(clients.enter_context(connect(daemon.port, head("GET", "/livez"))))
        assert read_answer(idle[-1]).status == 200
    assert_serving(daemon)
    assert idle[0].recv(1) == b""
    idle[-1].sendall(head("GET", "/livez"))
    assert read_answer(idle[-1]).status == 200


def test_a_client_that_never_reads_delays_nobody(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER)
    deaf = clients.enter_context(connect(daemon.port))
    deaf.settimeout(0.5)
    with pytest.raises(TimeoutError):
        for _ in range(10_000):
            deaf.sendall(head("GET", "/health") * 1000)
    assert_serving(daemon)


def test_the_inventory_does_not_wait_behind_checks(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER)
    body = json.dumps(order(*[service(cpu=1 + size) for size in range(1000)])).encode()
    check = head("POST", "/v1/check", Content_Length=len(body)) + body
    checkers = [clients.enter_context(connect(daemon.port, check)) for _ in range(60)]
    read_answer(checkers[0])
    assert daemon.get("/v1/inventory").status == 200
    assert sum(not readable(checker) for checker in checkers[1:]) > 30


def test_thousands_of_clients_at_once(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER)
    before = descriptors(daemon)
    admin = clients.enter_context(connect(daemon.port, source="127.0.0.1"))
    admin.sendall(head("GET", "/livez"))
    assert read_answer(admin).status == 200
    for _ in range(3000):
        clients.enter_context(connect(daemon.port, BID_HEAD, source="127.0.0.2"))
    assert_serving(daemon)
    assert descriptors(daemon) <= before + 1025
    # The oldest connection of all is spared, since its address has no others.
    admin.sendall(head("GET", "/livez"))
    assert read_answer(admin).status == 200
    clients.close()
    wait_until(lambda: descriptors(daemon) <= before, "the descriptors to be given back")


def test_no_bid_is_evicted_from_a_long_queue(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER, prefix=["prlimit", "--nofile=64"])
    daemon.process.send_signal(signal.SIGSTOP)
    for _ in range(1000):
        clients.enter_context(connect(daemon.port))
    bidders = [clients.enter_context(connect(daemon.port, BID_HEAD + BODY)) for _ in range(32)]
    for _ in range(1000):
        clients.enter_context(connect(daemon.port))
    daemon.process.send_signal(signal.SIGCONT)
    assert all(read_answer(bidder).json()["bid"] for bidder in bidders)
    assert_serving(daemon)


def test_a_client_gone_mid_request_leaves_nothing_behind(start_daemon):
    daemon = start_daemon({}, CLUSTER)
    before = descriptors(daemon)
    reset_on_close = struct.pack("ii", 1, 0)
    for sent in [b"", BID_HEAD[:20], BID_HEAD, BID_HEAD + BODY[:-1], head("GET", "/v1/decisions")]:
        connect(daemon.port, sent).close()
        with connect(daemon.port, sent) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset_on_close)
    assert daemon.json("/v1/decisions")["decisions"] == []
    assert_serving(daemon)
    wait_until(lambda: descriptors(daemon) <= before, "the descriptors to be given back")


def test_descriptors_run_out(start_daemon, clients):
    daemon = start_daemon({}, CLUSTER)
    assert_serving(daemon)
    pid = daemon.process.pid
    plenty = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    clients.callback(resource.prlimit, pid, resource.RLIMIT_NOFILE, plenty)

    resource.prlimit(pid, resource.RLIMIT_NOFILE, (descriptors(daemon) + 20, plenty[1]))
    for _ in range(100):
        clients.enter_context(connect(daemon.port))
    assert_serving(daemon)

    # With none to be had at all, a client waits in the kernel's queue until there are.
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, plenty[1]))
    waiting = clients.enter_context(connect(daemon.port, BID_HEAD + BODY))
    assert not readable(waiting, 0.3)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, plenty)
    assert read_answer(waiting).json()["bid"]


def flood(port, sent, stop, rounds):
    """Keeps 200 connections from 8 addresses open, each of which has sent `sent`."""
    held = []
    try:
        for number in range(50_000):
            if stop.is_set():
                break
            with contextlib.suppress(ConnectionError):
                held.append(connect(port, sent, source=f"127.0.1.{1 + number % 8}"))
            if len(held) > 200:
                held.pop(0).close()
                rounds.set()
    finally:
        for client in held:
            client.close()


def test_a_flood_on_every_open_port(start_daemon, clients, tmp_path):
    certificate, key = Authority(tmp_path).issue("webhook")
    public, webhook = free_port(), free_port()
    daemon = start_daemon({
        "public": {"listen": f"127.0.0.1:{public}"},
        "webhook": {"listen": f"127.0.0.1:{webhook}", "cert_file": str(certificate),
                    "key_file": str(key)},
    }, CLUSTER, token=TOKEN, prefix=["prlimit", "--nofile=256"])
    check = head("POST", "/v1/check", Content_Length=len(BODY)) + BODY
    reports = b"".join(head("GET", path) for path in ("/health", "/metrics", "/")) * 2
    stop = threading.Event()
    for port, sent in [(daemon.port, BID_HEAD), (daemon.port, reports), (public, check),
                       (webhook, b"\x16\x03\x01")]:
        under_way = threading.Event()
        thread = threading.Thread(target=flood, args=(port, sent, stop, under_way))
        thread.start()
        clients.callback(thread.join)
        clients.callback(stop.set)
        assert under_way.wait(60)
    for _ in range(2):
        assert_serving(daemon)
    assert daemon.get("/v1/decisions").status == 200
